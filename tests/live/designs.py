"""Small models of the usual kinds, with random weights, as each version of TensorFlow saves them.

`build(path)` needs real TensorFlow. `feeds(rng, n)` gives inputs whose batch, and length where the
model allows, grow with n.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

WORDS = [f"w{index}" for index in range(200)]


class Design(NamedTuple):
    build: Callable
    feeds: Callable
    outputs: tuple = ()  # The tensors to fetch from a frozen graph. A SavedModel has none.
    tolerance: float = 1e-4  # As a share of each output's largest value.
    stateful: bool = False


MODELS = {}


def floats(*shape):
    """Feeds of this shape, where each None grows with n."""

    def feeds(rng, n):
        sizes = [n, *(11 + 3 * n if size is None else size for size in shape)]
        return {"x": rng.standard_normal(sizes, np.float32)}

    return feeds


def tokens(rng, n):
    lengths = rng.integers(3, 9 + n, (n, 1))
    return {"x": rng.integers(1, 100, (n, 9 + n), np.int32) * (np.arange(9 + n) < lengths)}


def sentences(rng, n):
    rows = [" ".join(f"W{i}!" for i in rng.integers(0, 230, 12 - 3 * row)) for row in range(n)]
    return {"x": np.array([row.encode() for row in rows], object)}


def _spec(tf, feeds):
    one, two = (feeds(np.random.default_rng(0), n)["x"] for n in (1, 2))
    shape = [a if a == b else None for a, b in zip(one.shape, two.shape, strict=True)]
    return tf.TensorSpec(shape, tf.string if one.dtype == object else one.dtype, "x")


def keras_design(feeds, versions=(2, 3), **options):
    """Enters `design(keras, x)`, which returns the outputs, once for each version of Keras."""

    def enter(design):
        def build(path, version):
            import tensorflow as tf

            keras = __import__("keras" if version == 3 else "tf_keras")
            keras.utils.set_random_seed(0)
            spec = _spec(tf, feeds)
            x = keras.Input(spec.shape[1:], dtype=spec.dtype.name, name="x")
            model = keras.Model(x, design(keras, x))
            rng = np.random.default_rng(0)
            for weight in model.weights:  # Biases of 0 and scales of 1 would hide errors.
                if len(weight.shape) == 1 and "float" in str(weight.dtype):
                    weight.assign(weight + rng.uniform(0, 0.3, weight.shape).astype("f4"))
            if version == 2:
                return model.save(str(path), save_format="tf")
            archive = keras.export.ExportArchive()
            archive.track(model)
            archive.add_endpoint("serve", lambda x: {"y": model(x, training=False)}, [spec])
            archive.write_out(str(path), verbose=False)

        for version in versions:
            MODELS[f"{design.__name__}_keras{version}"] = Design(
                lambda path, version=version: build(path, version), feeds, **options
            )

    return enter


def module_design(feeds, **options):
    """Enters `design(tf, module, weights)`, which returns the function to serve."""

    def enter(design):
        def build(path):
            import tensorflow as tf

            module, rng = tf.Module(), np.random.default_rng(0)
            module.kept = []

            def weights(*shape):
                module.kept.append(tf.Variable(rng.normal(0, 0.3, shape).astype("f4")))
                return module.kept[-1]

            serve = tf.function(design(tf, module, weights), input_signature=[_spec(tf, feeds)])
            module.serve = serve
            tf.saved_model.save(module, str(path), serve)

        MODELS[design.__name__] = Design(build, feeds, **options)

    return enter


def graph_design(feeds, frozen=False, **options):
    """Enters `design(v1, x, weights)`, built with TensorFlow 1's control flow and variables."""

    def enter(design):
        def build(path):
            import tensorflow as tf

            v1, rng, spec = tf.compat.v1, np.random.default_rng(0), _spec(tf, feeds)
            v1.disable_control_flow_v2()
            with tf.Graph().as_default() as graph, v1.Session() as session:

                def weights(*shape):
                    return v1.Variable(rng.normal(0, 0.3, shape).astype("f4"), use_resource=False)

                x = v1.placeholder(spec.dtype, spec.shape, "x")
                y = v1.identity(design(v1, x, weights), "y")
                session.run(v1.global_variables_initializer())
                if frozen:
                    freeze = v1.graph_util.convert_variables_to_constants
                    path.write_bytes(
                        freeze(session, graph.as_graph_def(), ["y"]).SerializeToString()
                    )
                else:
                    init = v1.tables_initializer()
                    v1.saved_model.simple_save(session, str(path), {"x": x}, {"y": y}, init)
            v1.enable_control_flow_v2()

        named = (lambda rng, n: {"x:0": feeds(rng, n)["x"]}) if frozen else feeds
        MODELS[design.__name__] = Design(build, named, ("y:0",) if frozen else (), **options)

    return enter


@keras_design(floats(32, 32, 3))
def mobile(keras, x):
    layers = keras.layers
    x = layers.Rescaling(0.5, 0.1)(x)
    x = layers.Conv2D(16, 3, 2, "same", use_bias=False)(x)
    x = layers.Activation("swish")(layers.BatchNormalization()(x))
    y = layers.DepthwiseConv2D(5, 2, depth_multiplier=2)(layers.ZeroPadding2D(((1, 2), (1, 2)))(x))
    y = layers.ReLU(6.0)(layers.BatchNormalization()(y))
    gate = layers.GlobalAveragePooling2D(keepdims=True)(y)
    y = y * layers.Conv2D(32, 1, activation="hard_sigmoid")(gate)
    y = layers.SeparableConv2D(8, 3, padding="same", dilation_rate=2, activation="elu")(y)
    y = layers.Concatenate()([y, layers.AveragePooling2D(3, 2, "same")(x)])
    y = layers.LayerNormalization()(layers.Conv2D(8, 3, groups=2, activation="gelu")(y))
    return layers.Dense(5, "softmax")(layers.Dropout(0.5)(layers.Flatten()(y)))


@keras_design(lambda rng, n: {"x": rng.standard_normal((n, 8 + 8 * n, 16 * n, 3), np.float32)})
def unet(keras, x):
    layers = keras.layers
    first = layers.LeakyReLU()(layers.Conv2D(8, 3, padding="same")(x))
    second = layers.Conv2D(16, 3, padding="same", activation="selu")(layers.MaxPooling2D()(first))
    y = layers.GroupNormalization(4)(layers.Conv2D(16, 3, 2, "same")(second))
    y = layers.Conv2DTranspose(16, 3, 2, "same")(y) + second
    y = layers.PReLU(shared_axes=[1, 2])(layers.UpSampling2D(interpolation="bilinear")(y))
    y = layers.UpSampling2D()(layers.Cropping2D(1)(layers.Concatenate()([y, first])))
    return layers.Conv2D(3, 1, activation="softmax")(y)


@keras_design(floats(6, 8, 8, 2))
def video(keras, x):
    layers = keras.layers
    x = layers.BatchNormalization()(layers.Conv3D(4, 3, padding="same", activation="relu")(x))
    x = layers.Conv3DTranspose(4, 2, 2)(layers.AveragePooling3D(2)(x))
    x = layers.ConvLSTM2D(3, 3, return_sequences=True)(layers.MaxPooling3D((2, 1, 1))(x))
    return layers.GlobalMaxPooling3D()(layers.TimeDistributed(layers.Dense(3, "softplus"))(x))


@keras_design(floats(None, 6))
def wavenet(keras, x):
    layers = keras.layers
    x = layers.Conv1D(16, 1)(x)
    for rate in (1, 2, 4):
        gates = [
            layers.Conv1D(16, 2, padding="causal", dilation_rate=rate, activation=activation)(x)
            for activation in ("tanh", "sigmoid")
        ]
        x = x + layers.BatchNormalization()(gates[0] * gates[1])
    x = layers.Conv1DTranspose(4, 4, 2, "same")(layers.MaxPooling1D()(x))
    return layers.SeparableConv1D(3, 3, activation="softsign")(x)


@keras_design(tokens)
def recurrent(keras, x):
    layers = keras.layers
    x = layers.Embedding(100, 16, "random_normal", mask_zero=True)(x)
    x = layers.Bidirectional(layers.LSTM(16, return_sequences=True))(x)
    x = layers.GRU(16, return_sequences=True, go_backwards=True)(x)
    return layers.Dense(3)(layers.SimpleRNN(8)(x))


@keras_design(floats(None, 8))
def forecaster(keras, x):
    layers = keras.layers
    steps, *state = layers.LSTM(32, return_sequences=True, return_state=True)(x)
    decoded = layers.LSTM(32, return_sequences=True)(layers.RepeatVector(5)(state[0]), state)
    return layers.Dense(2)(layers.AdditiveAttention()([decoded, steps]))


@keras_design(tokens)
def decoder(keras, x):
    layers = keras.layers
    x = layers.Embedding(100, 32, "random_normal", mask_zero=True)(x)
    for _ in range(2):
        y = layers.LayerNormalization()(x)
        x = layers.Add()([x, layers.MultiHeadAttention(4, 8)(y, y, use_causal_mask=True)])
        x = layers.Add()([x, layers.Dense(32)(layers.Dense(64, "gelu")(x))])
    return layers.Dense(100, "log_softmax")(x)


@keras_design(sentences)
def text(keras, x):
    layers = keras.layers
    ids = layers.TextVectorization(vocabulary=WORDS)(x)
    pairs = layers.TextVectorization(vocabulary=WORDS, ngrams=2, output_mode="count")(x)
    mean = layers.GlobalAveragePooling1D()(layers.Embedding(202, 8, "random_normal")(ids))
    return layers.Dense(2)(layers.Concatenate()([mean, pairs]))


@keras_design(lambda rng, n: {"x": rng.integers(0, 30, (n, 1))})
def recommender(keras, x):
    layers = keras.layers
    ids = layers.IntegerLookup(vocabulary=list(range(5, 25)))(x)
    crossed = layers.HashedCrossing(16, output_mode="one_hot")((x, ids))
    hashed = layers.CategoryEncoding(8, "multi_hot")(layers.Hashing(8, salt=7)(x))
    embedded = layers.UnitNormalization()(layers.Flatten()(layers.Embedding(21, 8)(ids)))
    return layers.Dense(1, "sigmoid")(layers.Concatenate()([crossed, hashed, embedded]))


@module_design(lambda rng, n: {"x": rng.integers(0, 256, (n, 30 + n, 40, 3), np.uint8)})
def detector(tf, module, weights):
    first, head, anchors = weights(3, 3, 3, 8), weights(1, 1, 8, 7), weights(64, 2)

    def serve(x):
        images = tf.image.resize(x, [32, 32]) / 127.5 - 1
        features = tf.nn.max_pool2d(
            tf.nn.relu6(tf.nn.conv2d(images, first, 2, "SAME")), 2, 2, "SAME"
        )
        raw = tf.reshape(tf.nn.conv2d(features, head, 1, "SAME"), [-1, 64, 7])
        centres, sizes = tf.sigmoid(raw[..., :2] + anchors), tf.exp(raw[..., 2:4] * 0.1) * 0.2
        boxes, scores = tf.concat([centres - sizes, centres + sizes], -1), tf.sigmoid(raw[..., 4:])
        best = tf.image.combined_non_max_suppression(boxes[:, :, None], scores, 4, 8)

        def one(given):
            kept = tf.image.non_max_suppression(given[0], tf.reduce_max(given[1], -1), 5)
            kept = tf.gather(given[0], kept)
            return tf.pad(kept, [[0, 5 - tf.shape(kept)[0]], [0, 0]])

        kept = tf.map_fn(one, (boxes, scores), fn_output_signature=tf.float32)
        rows = tf.repeat(tf.range(tf.shape(x)[0]), 5)
        crops = tf.image.crop_and_resize(features, tf.reshape(kept, [-1, 4]), rows, [3, 3])
        padded, _ = tf.image.non_max_suppression_padded(boxes, scores[..., 0], 4, 0.5, 0.1, True)
        top = tf.math.top_k(scores[..., 0], 3).indices
        return {**best._asdict(), "crops": crops, "padded": padded, "top": top}

    return serve


@module_design(lambda rng, n: {"x": rng.standard_normal((n, 2000 + 400 * n), np.float32)})
def listener(tf, module, weights):
    kernel, dense = weights(3, 13, 8), weights(8, 5)

    def serve(x):
        spectrum = tf.signal.stft(x, 400, 160, 512, pad_end=True)
        mels = tf.abs(spectrum) @ tf.signal.linear_to_mel_weight_matrix(40, 257, 16000, 60, 7000)
        mfccs = tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(mels + 1e-3))[..., :13]
        logits = tf.nn.conv1d(mfccs, kernel, 1, "SAME") @ dense
        lengths = tf.fill([tf.shape(x)[0]], tf.shape(logits)[1])
        (labels,), _ = tf.nn.ctc_greedy_decoder(tf.transpose(logits, [1, 0, 2]), lengths)
        sound = tf.signal.inverse_stft(spectrum * 0.5, 400, 160, 512)
        return {"logits": logits, "labels": tf.sparse.to_dense(labels), "sound": sound}

    return serve


@module_design(floats(4), stateful=True)
def streaming(tf, module, weights):
    state, history, kernel = weights(1, 8), weights(5, 8), weights(12, 8)
    module.calls = tf.Variable(0)

    def serve(x):
        for row in x:
            state.assign(tf.tanh(tf.concat([row[None], state], 1) @ kernel))
        history.assign(tf.concat([history[1:], state], 0))
        if module.calls.assign_add(1) % 2 == 0:
            kernel.assign(kernel * 0.9)
        return {"y": tf.reduce_mean(history, 0), "calls": module.calls.read_value()}

    return serve


@module_design(tokens)
def generator(tf, module, weights):
    table, keys, out = weights(100, 16), weights(16, 16), weights(16, 100)

    def serve(x):
        ids, scores = tf.cast(x, tf.int32), tf.TensorArray(tf.float32, 0, dynamic_size=True)
        for step in tf.range(6):
            tf.autograph.experimental.set_loop_options(
                shape_invariants=[(ids, tf.TensorShape([None, None]))]
            )
            seen = tf.gather(table, ids)
            attention = tf.nn.softmax(tf.einsum("bd,btd->bt", seen[:, -1] @ keys, seen))
            logits = tf.einsum("bt,btd->bd", attention, seen) @ out
            ids = tf.concat([ids, tf.argmax(logits, -1, tf.int32)[:, None]], 1)
            scores = scores.write(step, tf.reduce_logsumexp(logits, -1))
            if tf.reduce_all(ids[:, -1] == 0):
                break
        return {"ids": ids, "scores": scores.stack()}

    return serve


@module_design(floats(16, 16, 3))
def vision_transformer(tf, module, weights):
    embed, token, mix, up = (
        weights(48, 16),
        weights(1, 1, 16),
        weights(16, 48),
        weights(3, 3, 16, 12),
    )

    def serve(x):
        patches = tf.image.extract_patches(x, [1, 4, 4, 1], [1, 4, 4, 1], [1, 1, 1, 1], "VALID")
        y = tf.reshape(tf.roll(patches, [1, 1], [1, 2]), [-1, 16, 48]) @ embed
        y = tf.concat([tf.tile(token, [tf.shape(x)[0], 1, 1]), y], 1)
        mean, variance = tf.nn.moments(y, -1, keepdims=True)
        normal = tf.nn.batch_normalization(y, mean, variance, None, None, 1e-6)
        q, k, v = tf.split(tf.tensordot(normal, mix, 1), 3, -1)
        mask = tf.linalg.band_part(tf.ones([17, 17]), -1, 0)
        y += tf.nn.softmax(tf.matmul(q, k, transpose_b=True) / 4 - 1e9 * (1 - mask)) @ v
        grid = tf.reshape(tf.nn.gelu(y[:, 1:], approximate=True), [-1, 4, 4, 16])
        grid = tf.nn.conv2d(
            tf.pad(grid, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT"), up, 1, "VALID"
        )
        return {"image": tf.nn.depth_to_space(grid, 2), "embedding": tf.nn.l2_normalize(y[:, 0], 1)}

    return serve


@module_design(floats(4))
def batched(tf, module, weights):
    kernel = weights(4, 3)
    layer = tf.nondifferentiable_batch_function(1, 8, 0)(lambda x: tf.tanh(x @ kernel))
    return lambda x: {"y": layer(x)}


@graph_design(floats(17, 17, 3), frozen=True)
def inception_frozen(v1, x, weights):
    training = v1.placeholder_with_default(False, [])
    x = v1.nn.bias_add(v1.nn.conv2d(x, weights(3, 3, 3, 8), [1, 2, 2, 1], "VALID"), weights(8))
    x = v1.nn.lrn(v1.nn.relu(x), 2, 1.0, 0.01, 0.75)
    scale, offset, mean, variance = weights(8), weights(8), weights(8), v1.abs(weights(8)) + 0.5
    x = v1.cond(
        training,
        lambda: v1.nn.fused_batch_norm(x, scale, offset)[0],
        lambda: v1.nn.fused_batch_norm(x, scale, offset, mean, variance, is_training=False)[0],
    )
    x = v1.quantization.fake_quant_with_min_max_args(x, -3, 3, 16)
    wide = v1.nn.atrous_conv2d(x, weights(3, 3, 8, 4), 2, "SAME")
    x = v1.concat([wide, v1.nn.avg_pool(x, 3, 1, "SAME")], 3)
    x = v1.image.resize_bilinear(x, [11, 11], align_corners=True)
    return v1.nn.softmax(v1.matmul(v1.reduce_mean(x, [1, 2]), weights(12, 5)))


@graph_design(floats(None, 8))
def dynamic_rnn(v1, x, weights):
    import tf_keras.src.layers.rnn.legacy_cells as cells

    lengths = v1.shape(x)[1] - v1.range(v1.shape(x)[0])
    forward = cells.MultiRNNCell([cells.LSTMCell(16, use_peepholes=True), cells.GRUCell(16)])
    steps, _ = v1.nn.bidirectional_dynamic_rnn(
        forward, cells.BasicLSTMCell(16), x, lengths, dtype=v1.float32
    )
    return v1.map_fn(lambda row: v1.cumsum(row), v1.concat(steps, -1))


@graph_design(lambda rng, n: {"x": 0.3 * floats(4000)(rng, n)["x"].T}, frozen=True, tolerance=1e-3)
def keywords_frozen(v1, x, weights):
    raw = v1.raw_ops
    power = raw.AudioSpectrogram(input=x, window_size=480, stride=160, magnitude_squared=True)
    steps = v1.transpose(raw.Mfcc(spectrogram=power, sample_rate=16000), [1, 0, 2]) * 0.1
    zeros, peepholes = (
        v1.zeros([v1.shape(x)[1], 8]),
        {name: weights(8) for name in ("wci", "wcf", "wco")},
    )
    return raw.BlockLSTM(
        seq_len_max=20,
        x=steps,
        cs_prev=zeros,
        h_prev=zeros,
        w=weights(21, 32),
        b=weights(32),
        use_peephole=True,
        **peepholes,
    ).h


def _customers(rng, n):
    def example():
        words = b"".join(b"\n\x03w%d" % word for word in rng.integers(10, 99, 3))
        age = b"\n\x04" + np.float32(80 * rng.random()).tobytes()
        entries = (b"\n\x05words\x12\x11\n\x0f" + words, b"\n\x03age\x12\x08\x12\x06" + age)
        features = b"".join(b"\n" + bytes([len(entry)]) + entry for entry in entries)
        return b"\n" + bytes([len(features)]) + features

    return {"x": np.array([example() for _ in range(n)], object)}


@graph_design(_customers)
def wide_and_deep(v1, x, weights):
    columns = v1.feature_column
    words = columns.categorical_column_with_vocabulary_list("words", WORDS[:50], num_oov_buckets=3)
    ages = columns.bucketized_column(columns.numeric_column("age"), [18, 30, 50])
    wide = [words, ages, columns.crossed_column([words, ages], 100)]
    deep = [columns.embedding_column(words, 4), columns.indicator_column(words), ages]
    features = v1.parse_example(x, columns.make_parse_example_spec(wide + deep))
    linear = columns.linear_model(features, wide)
    for variable in v1.global_variables():
        v1.add_to_collection(v1.GraphKeys.TABLE_INITIALIZERS, variable.assign_add(variable + 0.1))
    return linear + v1.matmul(columns.input_layer(features, deep), weights(61, 1))
