"""The balance report: findings, grids and charts, and the page that holds them."""
