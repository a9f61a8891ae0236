"""Which games are played, in which seatings, and the rows that they give."""
