"""Each network, defined once: a module with `build(..., pretrained=False)`. They need PyTorch."""
