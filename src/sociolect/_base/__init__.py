"""What every layer needs: errors and their wording, threads, kernels, output files."""
