"""Networks written out as ONNX graphs and run by onnxruntime, which is how a processor runs them fastest."""
