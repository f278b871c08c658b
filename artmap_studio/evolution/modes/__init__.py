"""Training one network, in the three modes of the cross-validation paper."""
