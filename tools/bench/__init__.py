"""Times Heddle against cuBLAS. docs/performance.md has the method."""
