"""What a game's kernels need to run rule files: the hook points, the counters and the shared part of `Table`."""
