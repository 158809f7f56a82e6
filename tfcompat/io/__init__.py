"""Reading, writing and parsing."""

from tfcompat import _namespace
from tfcompat._api.image.codecs import (
    decode_and_crop_jpeg,
    decode_bmp,
    decode_gif,
    decode_image,
    decode_jpeg,
    decode_png,
    decode_webp,
    encode_jpeg,
    encode_png,
    extract_jpeg_shape,
    is_jpeg,
)
from tfcompat._api.parsing.codec import parse_tensor, serialize_tensor
from tfcompat._api.parsing.csv import decode_csv
from tfcompat._api.parsing.files import match_filenames_once, matching_files, read_file, write_file
from tfcompat._api.parsing.messages import (
    decode_compressed,
    decode_json_example,
    decode_proto,
    encode_proto,
)
from tfcompat._api.parsing.raw_bytes import decode_raw
from tfcompat._api.sparse.arranging import (
    deserialize_many_sparse,
    serialize_many_sparse,
    serialize_sparse,
)
from tfcompat._api.strings.strings import decode_base64, encode_base64
from tfcompat._models.graph_files import write_graph
from tfcompat._protos.delimited import parse_delimited, write_delimited
from tfcompat._records.compression import TFRecordCompressionType, TFRecordOptions
from tfcompat._records.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    SparseFeature,
    VarLenFeature,
)
from tfcompat._records.parsing import (
    parse_example,
    parse_sequence_example,
    parse_single_example,
    parse_single_sequence_example,
)
from tfcompat._records.reader import tf_record_iterator
from tfcompat._records.writer import TFRecordWriter
from tfcompat.io import gfile

__all__ = [
    "FixedLenFeature",
    "FixedLenSequenceFeature",
    "RaggedFeature",
    "SparseFeature",
    "TFRecordCompressionType",
    "TFRecordOptions",
    "TFRecordWriter",
    "VarLenFeature",
    "decode_and_crop_jpeg",
    "decode_base64",
    "decode_bmp",
    "decode_compressed",
    "decode_csv",
    "decode_gif",
    "decode_image",
    "decode_jpeg",
    "decode_json_example",
    "decode_png",
    "decode_proto",
    "decode_raw",
    "decode_webp",
    "deserialize_many_sparse",
    "encode_base64",
    "encode_jpeg",
    "encode_png",
    "encode_proto",
    "extract_jpeg_shape",
    "gfile",
    "is_jpeg",
    "match_filenames_once",
    "matching_files",
    "parse_delimited",
    "parse_example",
    "parse_sequence_example",
    "parse_single_example",
    "parse_single_sequence_example",
    "parse_tensor",
    "read_file",
    "serialize_many_sparse",
    "serialize_sparse",
    "serialize_tensor",
    "tf_record_iterator",
    "write_delimited",
    "write_file",
    "write_graph",
]

_namespace.install(__name__)
