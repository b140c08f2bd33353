"""Triton's clients, pointed at a Symbio server."""

import numpy as np
import tritonclient.grpc
import tritonclient.http
from tritonclient.utils import np_to_triton_dtype


class Triton:
    def __init__(self, server, protocol):
        self.module = {"grpc": tritonclient.grpc, "http": tritonclient.http}[protocol]
        address = server.address if protocol == "grpc" else server.http
        self.client = self.module.InferenceServerClient(address)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()

    def infer(self, model, options=None, outputs=(), **tensors):
        """A tensor is an array, or a list of bytes or strings."""
        inputs = []
        for name, values in tensors.items():
            array = np.array(values, object) if isinstance(values, list) else values
            inputs.append(
                self.module.InferInput(name, array.shape, np_to_triton_dtype(array.dtype))
            )
            inputs[-1].set_data_from_numpy(array)
        wanted = [self.module.InferRequestedOutput(name) for name in outputs] or None
        return self.client.infer(model, inputs, outputs=wanted, **(options or {}))
