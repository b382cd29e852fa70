"""Arrays in, arrays out: folds, measures, calibration and intervals."""
