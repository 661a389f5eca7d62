"""The values of the `backend` setting. A back end is imported only when chosen, since that may take a second."""

# For each kind of device, a module in this folder and its class.
BACKENDS = {
    "auto": {"cpu": "openvino_cpu:OpenVino", "cuda": "cuda_graph:CudaGraph"},
    "float32": {"cpu": "openvino_cpu:OpenVinoFloat", "cuda": "plain_torch:PlainTorch"},
    "torch": {"cpu": "plain_torch:PlainTorch", "cuda": "plain_torch:PlainTorch"},
}
