"""The classifier as an ONNX graph, with operators of the default domain only."""
