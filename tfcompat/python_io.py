"""TensorFlow 1's module for TFRecord files."""

from tfcompat._records.compression import TFRecordCompressionType, TFRecordOptions
from tfcompat._records.reader import tf_record_iterator
from tfcompat._records.writer import TFRecordWriter

__all__ = ["TFRecordCompressionType", "TFRecordOptions", "TFRecordWriter", "tf_record_iterator"]
