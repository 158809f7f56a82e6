"""TFRecord shards as Ray Data datasets. It needs the extra `ray`."""

from tfcompat._data.ray_shards import read_tfrecords, write_tfrecords

__all__ = ["read_tfrecords", "write_tfrecords"]
