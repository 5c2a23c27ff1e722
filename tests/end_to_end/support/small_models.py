"""A TFLite model with the operators of the MLPerf Tiny keyword spotter, in int8."""

import numpy as np

from tflite_models import RELU, SAME, VALID, Model, Quantized, ints, options, reals

# What `tenon explain --operators` prints for this model. The small build has only these.
OPERATORS = "AveragePoolChannelsLast,ConvChannelsLast,Gemm,Relu,Softmax"


def keyword_spotter():
    """Returns the model and a sample input. The outputs are the last feature map and the scores."""
    model, kind = Model(), Quantized(np.int8, 0.05, -20)
    sample = kind.of(reals(1, 13, 10, 1))

    def layer(op, x, weights, axis, table):
        weights = Quantized.weights(weights / np.sqrt(weights.size / weights.shape[axis]), axis)
        bias = Quantized(np.int32, kind.scale * weights.scale.ravel()).of(
            reals(weights.stored.shape[axis])
        )
        return model.add(op, [x, model.constant(weights), model.constant(bias)], table, kind)

    window = {"strideW": 1, "strideH": 1, "fusedActivationFunction": RELU, "padding": SAME}
    x = layer("CONV_2D", model.input(sample), reals(35, 5, 4, 1), 0, options("Conv2D", **window))
    x = layer(
        "DEPTHWISE_CONV_2D",
        x,
        reals(1, 3, 3, 35),
        3,
        options("DepthwiseConv2D", depthMultiplier=1, **window),
    )
    features = layer("CONV_2D", x, reals(19, 1, 1, 35), 0, options("Conv2D", **window))
    whole = options("Pool2D", padding=VALID, strideW=1, strideH=1, filterHeight=13, filterWidth=10)
    x = model.add(
        "RESHAPE",
        [model.add("AVERAGE_POOL_2D", [features], whole, kind), model.constant(ints(1, 19))],
        None,
        kind,
    )
    x = layer("FULLY_CONNECTED", x, reals(12, 19), 0, options("FullyConnected"))
    scores = model.add(
        "SOFTMAX", [x], options("Softmax", beta=1), Quantized(np.int8, 1 / 256, -128)
    )
    model.graph.outputs = [features, scores]
    return model, sample.stored
