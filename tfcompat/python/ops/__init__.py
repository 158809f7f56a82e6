"""The modules that define TensorFlow's functions. They have the signatures of `tf.compat.v1`."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.views(
    __name__,
    {
        "": "array_ops check_ops clip_ops cond control_flow_ops init_ops io_ops logging_ops map_fn "
        "parsing_ops resource_variable_ops script_ops sort_ops state_ops tensor_array_ops "
        "variable_scope variables while_loop ragged ragged.ragged_tensor",
        "image": "image_ops image_ops_impl",
        "linalg": "linalg_ops",
        "lookup": "lookup_ops",
        "math": "math_ops",
        "nn": "nn nn_impl nn_ops",
        "ragged": "ragged.ragged_factory_ops",
        "strings": "string_ops",
        "sparse": "sparse_ops",
        "random": "random_ops stateless_random_ops",
    },
)
for _family in ("array", "audio", "image", "io", "math", "nn", "parsing", "string"):
    _namespace.view(
        f"{__name__}.gen_{_family}_ops", _namespace.made_by("tfcompat._api.raw", "generated")
    )
_namespace.view(
    f"{__name__}.gen_experimental_dataset_ops", _namespace.borrow("tfcompat._data.subclassing")
)
