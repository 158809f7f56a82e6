# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from google.protobuf import any_pb2, wrappers_pb2
from google.protobuf.descriptor import EnumDescriptor
from google.protobuf.internal.containers import MessageMap, ScalarMap
from google.protobuf.internal.containers import RepeatedCompositeFieldContainer as Messages
from google.protobuf.internal.containers import RepeatedScalarFieldContainer as Scalars
from google.protobuf.message import Message

from tfcompat._protos import _messages as _top

_T = TypeVar("_T")
_In: TypeAlias = _T | Mapping[str, Any]

class _Enum:
    DESCRIPTOR: EnumDescriptor
    def Name(self, number: int) -> str: ...
    def Value(self, name: str) -> int: ...
    def keys(self) -> list[str]: ...
    def values(self) -> list[int]: ...
    def items(self) -> list[tuple[str, int]]: ...
    def __getattr__(self, name: str) -> int: ...

# tensorflow/core/example/example.proto
class Example(Message):
    features: Features
    def __init__(self, *, features: _In[Features] | None = ...) -> None: ...
class SequenceExample(Message):
    context: Features
    feature_lists: FeatureLists
    def __init__(self, *, context: _In[Features] | None = ..., feature_lists: _In[FeatureLists] | None = ...) -> None: ...

# tensorflow/core/example/feature.proto
class BytesList(Message):
    value: Scalars[bytes]
    def __init__(self, *, value: Iterable[bytes] | None = ...) -> None: ...
class FloatList(Message):
    value: Scalars[float]
    def __init__(self, *, value: Iterable[float] | None = ...) -> None: ...
class Int64List(Message):
    value: Scalars[int]
    def __init__(self, *, value: Iterable[int] | None = ...) -> None: ...
class Feature(Message):
    bytes_list: BytesList
    float_list: FloatList
    int64_list: Int64List
    def __init__(self, *, bytes_list: _In[BytesList] | None = ..., float_list: _In[FloatList] | None = ..., int64_list: _In[Int64List] | None = ...) -> None: ...
class Features(Message):
    feature: MessageMap[str, Feature]
    def __init__(self, *, feature: Mapping[str, _In[Feature]] | None = ...) -> None: ...
class FeatureList(Message):
    feature: Messages[Feature]
    def __init__(self, *, feature: Iterable[_In[Feature]] | None = ...) -> None: ...
class FeatureLists(Message):
    feature_list: MessageMap[str, FeatureList]
    def __init__(self, *, feature_list: Mapping[str, _In[FeatureList]] | None = ...) -> None: ...

# tensorflow/core/framework/allocation_description.proto
class AllocationDescription(Message):
    requested_bytes: int
    allocated_bytes: int
    allocator_name: str
    allocation_id: int
    has_single_reference: bool
    ptr: int
    def __init__(self, *, requested_bytes: int | None = ..., allocated_bytes: int | None = ..., allocator_name: str | None = ..., allocation_id: int | None = ..., has_single_reference: bool | None = ..., ptr: int | None = ...) -> None: ...

# tensorflow/core/framework/attr_value.proto
class AttrValue(Message):
    class ListValue(Message):
        s: Scalars[bytes]
        i: Scalars[int]
        f: Scalars[float]
        b: Scalars[bool]
        type: Scalars[int]
        shape: Messages[TensorShapeProto]
        tensor: Messages[TensorProto]
        func: Messages[NameAttrList]
        def __init__(self, *, s: Iterable[bytes] | None = ..., i: Iterable[int] | None = ..., f: Iterable[float] | None = ..., b: Iterable[bool] | None = ..., type: Iterable[int | str] | None = ..., shape: Iterable[_In[TensorShapeProto]] | None = ..., tensor: Iterable[_In[TensorProto]] | None = ..., func: Iterable[_In[NameAttrList]] | None = ...) -> None: ...
    s: bytes
    i: int
    f: float
    b: bool
    type: int
    shape: TensorShapeProto
    tensor: TensorProto
    list: AttrValue.ListValue
    func: NameAttrList
    placeholder: str
    def __init__(self, *, s: bytes | None = ..., i: int | None = ..., f: float | None = ..., b: bool | None = ..., type: int | str | None = ..., shape: _In[TensorShapeProto] | None = ..., tensor: _In[TensorProto] | None = ..., list: _In[AttrValue.ListValue] | None = ..., func: _In[NameAttrList] | None = ..., placeholder: str | None = ...) -> None: ...
class NameAttrList(Message):
    name: str
    attr: MessageMap[str, AttrValue]
    def __init__(self, *, name: str | None = ..., attr: Mapping[str, _In[AttrValue]] | None = ...) -> None: ...

# tensorflow/core/framework/cost_graph.proto
class CostGraphDef(Message):
    class Node(Message):
        class InputInfo(Message):
            preceding_node: int
            preceding_port: int
            def __init__(self, *, preceding_node: int | None = ..., preceding_port: int | None = ...) -> None: ...
        class OutputInfo(Message):
            size: int
            alias_input_port: int
            shape: TensorShapeProto
            dtype: int
            def __init__(self, *, size: int | None = ..., alias_input_port: int | None = ..., shape: _In[TensorShapeProto] | None = ..., dtype: int | str | None = ...) -> None: ...
        name: str
        device: str
        id: int
        input_info: Messages[CostGraphDef.Node.InputInfo]
        output_info: Messages[CostGraphDef.Node.OutputInfo]
        temporary_memory_size: int
        persistent_memory_size: int
        host_temp_memory_size: int
        device_temp_memory_size: int
        device_persistent_memory_size: int
        compute_cost: int
        compute_time: int
        memory_time: int
        is_final: bool
        control_input: Scalars[int]
        inaccurate: bool
        def __init__(self, *, name: str | None = ..., device: str | None = ..., id: int | None = ..., input_info: Iterable[_In[CostGraphDef.Node.InputInfo]] | None = ..., output_info: Iterable[_In[CostGraphDef.Node.OutputInfo]] | None = ..., temporary_memory_size: int | None = ..., persistent_memory_size: int | None = ..., host_temp_memory_size: int | None = ..., device_temp_memory_size: int | None = ..., device_persistent_memory_size: int | None = ..., compute_cost: int | None = ..., compute_time: int | None = ..., memory_time: int | None = ..., is_final: bool | None = ..., control_input: Iterable[int] | None = ..., inaccurate: bool | None = ...) -> None: ...
    class AggregatedCost(Message):
        cost: float
        dimension: str
        def __init__(self, *, cost: float | None = ..., dimension: str | None = ...) -> None: ...
    node: Messages[CostGraphDef.Node]
    cost: Messages[CostGraphDef.AggregatedCost]
    def __init__(self, *, node: Iterable[_In[CostGraphDef.Node]] | None = ..., cost: Iterable[_In[CostGraphDef.AggregatedCost]] | None = ...) -> None: ...

# tensorflow/core/framework/full_type.proto
FullTypeId: _Enum
class FullTypeDef(Message):
    type_id: int
    args: Messages[FullTypeDef]
    s: str
    i: int
    def __init__(self, *, type_id: int | str | None = ..., args: Iterable[_In[FullTypeDef]] | None = ..., s: str | None = ..., i: int | None = ...) -> None: ...

# tensorflow/core/framework/function.proto
class FunctionDefLibrary(Message):
    function: Messages[FunctionDef]
    gradient: Messages[GradientDef]
    registered_gradients: Messages[RegisteredGradient]
    def __init__(self, *, function: Iterable[_In[FunctionDef]] | None = ..., gradient: Iterable[_In[GradientDef]] | None = ..., registered_gradients: Iterable[_In[RegisteredGradient]] | None = ...) -> None: ...
class FunctionDef(Message):
    class ArgAttrs(Message):
        attr: MessageMap[str, AttrValue]
        def __init__(self, *, attr: Mapping[str, _In[AttrValue]] | None = ...) -> None: ...
    signature: OpDef
    attr: MessageMap[str, AttrValue]
    arg_attr: MessageMap[int, FunctionDef.ArgAttrs]
    resource_arg_unique_id: ScalarMap[int, int]
    node_def: Messages[NodeDef]
    ret: ScalarMap[str, str]
    control_ret: ScalarMap[str, str]
    def __init__(self, *, signature: _In[OpDef] | None = ..., attr: Mapping[str, _In[AttrValue]] | None = ..., arg_attr: Mapping[int, _In[FunctionDef.ArgAttrs]] | None = ..., resource_arg_unique_id: Mapping[int, int] | None = ..., node_def: Iterable[_In[NodeDef]] | None = ..., ret: Mapping[str, str] | None = ..., control_ret: Mapping[str, str] | None = ...) -> None: ...
class GradientDef(Message):
    function_name: str
    gradient_func: str
    def __init__(self, *, function_name: str | None = ..., gradient_func: str | None = ...) -> None: ...
class RegisteredGradient(Message):
    gradient_func: str
    registered_op_type: str
    def __init__(self, *, gradient_func: str | None = ..., registered_op_type: str | None = ...) -> None: ...

# tensorflow/core/framework/graph.proto
class GraphDef(Message):
    node: Messages[NodeDef]
    versions: VersionDef
    version: int
    library: FunctionDefLibrary
    debug_info: GraphDebugInfo
    def __init__(self, *, node: Iterable[_In[NodeDef]] | None = ..., versions: _In[VersionDef] | None = ..., version: int | None = ..., library: _In[FunctionDefLibrary] | None = ..., debug_info: _In[GraphDebugInfo] | None = ...) -> None: ...

# tensorflow/core/framework/graph_debug_info.proto
class GraphDebugInfo(Message):
    class FileLineCol(Message):
        file_index: int
        line: int
        col: int
        func: str
        code: str
        def __init__(self, *, file_index: int | None = ..., line: int | None = ..., col: int | None = ..., func: str | None = ..., code: str | None = ...) -> None: ...
    class StackTrace(Message):
        file_line_cols: Messages[GraphDebugInfo.FileLineCol]
        frame_id: Scalars[int]
        def __init__(self, *, file_line_cols: Iterable[_In[GraphDebugInfo.FileLineCol]] | None = ..., frame_id: Iterable[int] | None = ...) -> None: ...
    files: Scalars[str]
    frames_by_id: MessageMap[int, GraphDebugInfo.FileLineCol]
    traces_by_id: MessageMap[int, GraphDebugInfo.StackTrace]
    traces: MessageMap[str, GraphDebugInfo.StackTrace]
    name_to_trace_id: ScalarMap[str, int]
    def __init__(self, *, files: Iterable[str] | None = ..., frames_by_id: Mapping[int, _In[GraphDebugInfo.FileLineCol]] | None = ..., traces_by_id: Mapping[int, _In[GraphDebugInfo.StackTrace]] | None = ..., traces: Mapping[str, _In[GraphDebugInfo.StackTrace]] | None = ..., name_to_trace_id: Mapping[str, int] | None = ...) -> None: ...

# tensorflow/core/framework/node_def.proto
class NodeDef(Message):
    class ExperimentalDebugInfo(Message):
        original_node_names: Scalars[str]
        original_func_names: Scalars[str]
        def __init__(self, *, original_node_names: Iterable[str] | None = ..., original_func_names: Iterable[str] | None = ...) -> None: ...
    name: str
    op: str
    input: Scalars[str]
    device: str
    attr: MessageMap[str, AttrValue]
    experimental_debug_info: NodeDef.ExperimentalDebugInfo
    experimental_type: FullTypeDef
    def __init__(self, *, name: str | None = ..., op: str | None = ..., input: Iterable[str] | None = ..., device: str | None = ..., attr: Mapping[str, _In[AttrValue]] | None = ..., experimental_debug_info: _In[NodeDef.ExperimentalDebugInfo] | None = ..., experimental_type: _In[FullTypeDef] | None = ...) -> None: ...

# tensorflow/core/framework/op_def.proto
class OpDef(Message):
    class ArgDef(Message):
        name: str
        description: str
        type: int
        type_attr: str
        number_attr: str
        type_list_attr: str
        handle_data: Messages[ResourceHandleProto.DtypeAndShape]
        is_ref: bool
        experimental_full_type: FullTypeDef
        def __init__(self, *, name: str | None = ..., description: str | None = ..., type: int | str | None = ..., type_attr: str | None = ..., number_attr: str | None = ..., type_list_attr: str | None = ..., handle_data: Iterable[_In[ResourceHandleProto.DtypeAndShape]] | None = ..., is_ref: bool | None = ..., experimental_full_type: _In[FullTypeDef] | None = ...) -> None: ...
    class AttrDef(Message):
        name: str
        type: str
        default_value: AttrValue
        description: str
        has_minimum: bool
        minimum: int
        allowed_values: AttrValue
        def __init__(self, *, name: str | None = ..., type: str | None = ..., default_value: _In[AttrValue] | None = ..., description: str | None = ..., has_minimum: bool | None = ..., minimum: int | None = ..., allowed_values: _In[AttrValue] | None = ...) -> None: ...
    name: str
    input_arg: Messages[OpDef.ArgDef]
    output_arg: Messages[OpDef.ArgDef]
    control_output: Scalars[str]
    attr: Messages[OpDef.AttrDef]
    deprecation: OpDeprecation
    summary: str
    description: str
    is_commutative: bool
    is_aggregate: bool
    is_stateful: bool
    allows_uninitialized_input: bool
    is_distributed_communication: bool
    def __init__(self, *, name: str | None = ..., input_arg: Iterable[_In[OpDef.ArgDef]] | None = ..., output_arg: Iterable[_In[OpDef.ArgDef]] | None = ..., control_output: Iterable[str] | None = ..., attr: Iterable[_In[OpDef.AttrDef]] | None = ..., deprecation: _In[OpDeprecation] | None = ..., summary: str | None = ..., description: str | None = ..., is_commutative: bool | None = ..., is_aggregate: bool | None = ..., is_stateful: bool | None = ..., allows_uninitialized_input: bool | None = ..., is_distributed_communication: bool | None = ...) -> None: ...
class OpDeprecation(Message):
    version: int
    explanation: str
    def __init__(self, *, version: int | None = ..., explanation: str | None = ...) -> None: ...
class OpList(Message):
    op: Messages[OpDef]
    def __init__(self, *, op: Iterable[_In[OpDef]] | None = ...) -> None: ...

# tensorflow/core/framework/resource_handle.proto
class ResourceHandleProto(Message):
    class DtypeAndShape(Message):
        dtype: int
        shape: TensorShapeProto
        def __init__(self, *, dtype: int | str | None = ..., shape: _In[TensorShapeProto] | None = ...) -> None: ...
    device: str
    container: str
    name: str
    hash_code: int
    maybe_type_name: str
    dtypes_and_shapes: Messages[ResourceHandleProto.DtypeAndShape]
    def __init__(self, *, device: str | None = ..., container: str | None = ..., name: str | None = ..., hash_code: int | None = ..., maybe_type_name: str | None = ..., dtypes_and_shapes: Iterable[_In[ResourceHandleProto.DtypeAndShape]] | None = ...) -> None: ...

# tensorflow/core/framework/step_stats.proto
class AllocationRecord(Message):
    alloc_micros: int
    alloc_bytes: int
    def __init__(self, *, alloc_micros: int | None = ..., alloc_bytes: int | None = ...) -> None: ...
class AllocatorMemoryUsed(Message):
    allocator_name: str
    total_bytes: int
    peak_bytes: int
    live_bytes: int
    allocation_records: Messages[AllocationRecord]
    allocator_bytes_in_use: int
    def __init__(self, *, allocator_name: str | None = ..., total_bytes: int | None = ..., peak_bytes: int | None = ..., live_bytes: int | None = ..., allocation_records: Iterable[_In[AllocationRecord]] | None = ..., allocator_bytes_in_use: int | None = ...) -> None: ...
class NodeOutput(Message):
    slot: int
    tensor_description: TensorDescription
    def __init__(self, *, slot: int | None = ..., tensor_description: _In[TensorDescription] | None = ...) -> None: ...
class MemoryStats(Message):
    temp_memory_size: int
    persistent_memory_size: int
    persistent_tensor_alloc_ids: Scalars[int]
    device_temp_memory_size: int
    device_persistent_memory_size: int
    device_persistent_tensor_alloc_ids: Scalars[int]
    def __init__(self, *, temp_memory_size: int | None = ..., persistent_memory_size: int | None = ..., persistent_tensor_alloc_ids: Iterable[int] | None = ..., device_temp_memory_size: int | None = ..., device_persistent_memory_size: int | None = ..., device_persistent_tensor_alloc_ids: Iterable[int] | None = ...) -> None: ...
class NodeExecStats(Message):
    node_name: str
    all_start_micros: int
    op_start_rel_micros: int
    op_end_rel_micros: int
    all_end_rel_micros: int
    memory: Messages[AllocatorMemoryUsed]
    output: Messages[NodeOutput]
    timeline_label: str
    scheduled_micros: int
    thread_id: int
    referenced_tensor: Messages[AllocationDescription]
    memory_stats: MemoryStats
    all_start_nanos: int
    op_start_rel_nanos: int
    op_end_rel_nanos: int
    all_end_rel_nanos: int
    scheduled_nanos: int
    def __init__(self, *, node_name: str | None = ..., all_start_micros: int | None = ..., op_start_rel_micros: int | None = ..., op_end_rel_micros: int | None = ..., all_end_rel_micros: int | None = ..., memory: Iterable[_In[AllocatorMemoryUsed]] | None = ..., output: Iterable[_In[NodeOutput]] | None = ..., timeline_label: str | None = ..., scheduled_micros: int | None = ..., thread_id: int | None = ..., referenced_tensor: Iterable[_In[AllocationDescription]] | None = ..., memory_stats: _In[MemoryStats] | None = ..., all_start_nanos: int | None = ..., op_start_rel_nanos: int | None = ..., op_end_rel_nanos: int | None = ..., all_end_rel_nanos: int | None = ..., scheduled_nanos: int | None = ...) -> None: ...
class DeviceStepStats(Message):
    device: str
    node_stats: Messages[NodeExecStats]
    thread_names: ScalarMap[int, str]
    def __init__(self, *, device: str | None = ..., node_stats: Iterable[_In[NodeExecStats]] | None = ..., thread_names: Mapping[int, str] | None = ...) -> None: ...
class StepStats(Message):
    dev_stats: Messages[DeviceStepStats]
    def __init__(self, *, dev_stats: Iterable[_In[DeviceStepStats]] | None = ...) -> None: ...

# tensorflow/core/framework/summary.proto
DataClass: _Enum
class SummaryDescription(Message):
    type_hint: str
    def __init__(self, *, type_hint: str | None = ...) -> None: ...
class SummaryMetadata(Message):
    class PluginData(Message):
        plugin_name: str
        content: bytes
        def __init__(self, *, plugin_name: str | None = ..., content: bytes | None = ...) -> None: ...
    plugin_data: SummaryMetadata.PluginData
    display_name: str
    summary_description: str
    data_class: int
    def __init__(self, *, plugin_data: _In[SummaryMetadata.PluginData] | None = ..., display_name: str | None = ..., summary_description: str | None = ..., data_class: int | str | None = ...) -> None: ...
class Summary(Message):
    class Image(Message):
        height: int
        width: int
        colorspace: int
        encoded_image_string: bytes
        def __init__(self, *, height: int | None = ..., width: int | None = ..., colorspace: int | None = ..., encoded_image_string: bytes | None = ...) -> None: ...
    class Audio(Message):
        sample_rate: float
        num_channels: int
        length_frames: int
        encoded_audio_string: bytes
        content_type: str
        def __init__(self, *, sample_rate: float | None = ..., num_channels: int | None = ..., length_frames: int | None = ..., encoded_audio_string: bytes | None = ..., content_type: str | None = ...) -> None: ...
    class Value(Message):
        node_name: str
        tag: str
        metadata: SummaryMetadata
        simple_value: float
        obsolete_old_style_histogram: bytes
        image: Summary.Image
        histo: HistogramProto
        audio: Summary.Audio
        tensor: TensorProto
        def __init__(self, *, node_name: str | None = ..., tag: str | None = ..., metadata: _In[SummaryMetadata] | None = ..., simple_value: float | None = ..., obsolete_old_style_histogram: bytes | None = ..., image: _In[Summary.Image] | None = ..., histo: _In[HistogramProto] | None = ..., audio: _In[Summary.Audio] | None = ..., tensor: _In[TensorProto] | None = ...) -> None: ...
    value: Messages[Summary.Value]
    def __init__(self, *, value: Iterable[_In[Summary.Value]] | None = ...) -> None: ...

# tensorflow/core/framework/tensor.proto
class TensorProto(Message):
    dtype: int
    tensor_shape: TensorShapeProto
    version_number: int
    tensor_content: bytes
    half_val: Scalars[int]
    float_val: Scalars[float]
    double_val: Scalars[float]
    int_val: Scalars[int]
    string_val: Scalars[bytes]
    scomplex_val: Scalars[float]
    int64_val: Scalars[int]
    bool_val: Scalars[bool]
    dcomplex_val: Scalars[float]
    resource_handle_val: Messages[ResourceHandleProto]
    variant_val: Messages[VariantTensorDataProto]
    uint32_val: Scalars[int]
    uint64_val: Scalars[int]
    float8_val: bytes
    def __init__(self, *, dtype: int | str | None = ..., tensor_shape: _In[TensorShapeProto] | None = ..., version_number: int | None = ..., tensor_content: bytes | None = ..., half_val: Iterable[int] | None = ..., float_val: Iterable[float] | None = ..., double_val: Iterable[float] | None = ..., int_val: Iterable[int] | None = ..., string_val: Iterable[bytes] | None = ..., scomplex_val: Iterable[float] | None = ..., int64_val: Iterable[int] | None = ..., bool_val: Iterable[bool] | None = ..., dcomplex_val: Iterable[float] | None = ..., resource_handle_val: Iterable[_In[ResourceHandleProto]] | None = ..., variant_val: Iterable[_In[VariantTensorDataProto]] | None = ..., uint32_val: Iterable[int] | None = ..., uint64_val: Iterable[int] | None = ..., float8_val: bytes | None = ...) -> None: ...
class VariantTensorDataProto(Message):
    type_name: str
    metadata: bytes
    tensors: Messages[TensorProto]
    def __init__(self, *, type_name: str | None = ..., metadata: bytes | None = ..., tensors: Iterable[_In[TensorProto]] | None = ...) -> None: ...

# tensorflow/core/framework/tensor_description.proto
class TensorDescription(Message):
    dtype: int
    shape: TensorShapeProto
    allocation_description: AllocationDescription
    def __init__(self, *, dtype: int | str | None = ..., shape: _In[TensorShapeProto] | None = ..., allocation_description: _In[AllocationDescription] | None = ...) -> None: ...

# tensorflow/core/framework/tensor_shape.proto
class TensorShapeProto(Message):
    class Dim(Message):
        size: int
        name: str
        def __init__(self, *, size: int | None = ..., name: str | None = ...) -> None: ...
    dim: Messages[TensorShapeProto.Dim]
    unknown_rank: bool
    def __init__(self, *, dim: Iterable[_In[TensorShapeProto.Dim]] | None = ..., unknown_rank: bool | None = ...) -> None: ...

# tensorflow/core/framework/tensor_slice.proto
class TensorSliceProto(Message):
    class Extent(Message):
        start: int
        length: int
        def __init__(self, *, start: int | None = ..., length: int | None = ...) -> None: ...
    extent: Messages[TensorSliceProto.Extent]
    def __init__(self, *, extent: Iterable[_In[TensorSliceProto.Extent]] | None = ...) -> None: ...

# tensorflow/core/framework/types.proto
DataType: _Enum
class SerializedDType(Message):
    datatype: int
    def __init__(self, *, datatype: int | str | None = ...) -> None: ...

# tensorflow/core/framework/variable.proto
VariableSynchronization: _Enum
VariableAggregation: _Enum
class VariableDef(Message):
    variable_name: str
    initial_value_name: str
    initializer_name: str
    snapshot_name: str
    save_slice_info_def: SaveSliceInfoDef
    is_resource: bool
    trainable: bool
    synchronization: int
    aggregation: int
    def __init__(self, *, variable_name: str | None = ..., initial_value_name: str | None = ..., initializer_name: str | None = ..., snapshot_name: str | None = ..., save_slice_info_def: _In[SaveSliceInfoDef] | None = ..., is_resource: bool | None = ..., trainable: bool | None = ..., synchronization: int | str | None = ..., aggregation: int | str | None = ...) -> None: ...
class SaveSliceInfoDef(Message):
    full_name: str
    full_shape: Scalars[int]
    var_offset: Scalars[int]
    var_shape: Scalars[int]
    def __init__(self, *, full_name: str | None = ..., full_shape: Iterable[int] | None = ..., var_offset: Iterable[int] | None = ..., var_shape: Iterable[int] | None = ...) -> None: ...

# tensorflow/core/framework/versions.proto
class VersionDef(Message):
    producer: int
    min_consumer: int
    bad_consumers: Scalars[int]
    def __init__(self, *, producer: int | None = ..., min_consumer: int | None = ..., bad_consumers: Iterable[int] | None = ...) -> None: ...

# tensorflow/core/protobuf/cluster.proto
class JobDef(Message):
    name: str
    tasks: ScalarMap[int, str]
    def __init__(self, *, name: str | None = ..., tasks: Mapping[int, str] | None = ...) -> None: ...
class ClusterDef(Message):
    job: Messages[JobDef]
    def __init__(self, *, job: Iterable[_In[JobDef]] | None = ...) -> None: ...

# tensorflow/core/protobuf/config.proto
class GPUOptions(Message):
    class Experimental(Message):
        class VirtualDevices(Message):
            memory_limit_mb: Scalars[float]
            priority: Scalars[int]
            device_ordinal: Scalars[int]
            def __init__(self, *, memory_limit_mb: Iterable[float] | None = ..., priority: Iterable[int] | None = ..., device_ordinal: Iterable[int] | None = ...) -> None: ...
        class StreamMergeOptions(Message):
            merge_host_to_device_stream: bool
            merge_device_to_host_stream: bool
            merge_device_to_device_stream: bool
            def __init__(self, *, merge_host_to_device_stream: bool | None = ..., merge_device_to_host_stream: bool | None = ..., merge_device_to_device_stream: bool | None = ...) -> None: ...
        virtual_devices: Messages[GPUOptions.Experimental.VirtualDevices]
        num_virtual_devices_per_gpu: int
        use_unified_memory: bool
        num_dev_to_dev_copy_streams: int
        collective_ring_order: str
        timestamped_allocator: bool
        kernel_tracker_max_interval: int
        kernel_tracker_max_bytes: int
        kernel_tracker_max_pending: int
        internal_fragmentation_fraction: float
        use_cuda_malloc_async: bool
        disallow_retry_on_allocation_failure: bool
        gpu_host_mem_limit_in_mb: float
        gpu_host_mem_disallow_growth: bool
        gpu_system_memory_size_in_mb: int
        populate_pjrt_gpu_client_creation_info: bool
        node_id: int
        stream_merge_options: GPUOptions.Experimental.StreamMergeOptions
        def __init__(self, *, virtual_devices: Iterable[_In[GPUOptions.Experimental.VirtualDevices]] | None = ..., num_virtual_devices_per_gpu: int | None = ..., use_unified_memory: bool | None = ..., num_dev_to_dev_copy_streams: int | None = ..., collective_ring_order: str | None = ..., timestamped_allocator: bool | None = ..., kernel_tracker_max_interval: int | None = ..., kernel_tracker_max_bytes: int | None = ..., kernel_tracker_max_pending: int | None = ..., internal_fragmentation_fraction: float | None = ..., use_cuda_malloc_async: bool | None = ..., disallow_retry_on_allocation_failure: bool | None = ..., gpu_host_mem_limit_in_mb: float | None = ..., gpu_host_mem_disallow_growth: bool | None = ..., gpu_system_memory_size_in_mb: int | None = ..., populate_pjrt_gpu_client_creation_info: bool | None = ..., node_id: int | None = ..., stream_merge_options: _In[GPUOptions.Experimental.StreamMergeOptions] | None = ...) -> None: ...
    per_process_gpu_memory_fraction: float
    allow_growth: bool
    allocator_type: str
    deferred_deletion_bytes: int
    visible_device_list: str
    polling_active_delay_usecs: int
    polling_inactive_delay_msecs: int
    force_gpu_compatible: bool
    experimental: GPUOptions.Experimental
    def __init__(self, *, per_process_gpu_memory_fraction: float | None = ..., allow_growth: bool | None = ..., allocator_type: str | None = ..., deferred_deletion_bytes: int | None = ..., visible_device_list: str | None = ..., polling_active_delay_usecs: int | None = ..., polling_inactive_delay_msecs: int | None = ..., force_gpu_compatible: bool | None = ..., experimental: _In[GPUOptions.Experimental] | None = ...) -> None: ...
class OptimizerOptions(Message):
    Level: _Enum
    L1: int
    L0: int
    GlobalJitLevel: _Enum
    DEFAULT: int
    OFF: int
    ON_1: int
    ON_2: int
    do_common_subexpression_elimination: bool
    do_constant_folding: bool
    max_folded_constant_in_bytes: int
    do_function_inlining: bool
    opt_level: int
    global_jit_level: int
    cpu_global_jit: bool
    def __init__(self, *, do_common_subexpression_elimination: bool | None = ..., do_constant_folding: bool | None = ..., max_folded_constant_in_bytes: int | None = ..., do_function_inlining: bool | None = ..., opt_level: int | str | None = ..., global_jit_level: int | str | None = ..., cpu_global_jit: bool | None = ...) -> None: ...
class GraphOptions(Message):
    enable_recv_scheduling: bool
    optimizer_options: OptimizerOptions
    build_cost_model: int
    build_cost_model_after: int
    infer_shapes: bool
    place_pruned_graph: bool
    enable_bfloat16_sendrecv: bool
    timeline_step: int
    rewrite_options: RewriterConfig
    def __init__(self, *, enable_recv_scheduling: bool | None = ..., optimizer_options: _In[OptimizerOptions] | None = ..., build_cost_model: int | None = ..., build_cost_model_after: int | None = ..., infer_shapes: bool | None = ..., place_pruned_graph: bool | None = ..., enable_bfloat16_sendrecv: bool | None = ..., timeline_step: int | None = ..., rewrite_options: _In[RewriterConfig] | None = ...) -> None: ...
class ThreadPoolOptionProto(Message):
    num_threads: int
    global_name: str
    def __init__(self, *, num_threads: int | None = ..., global_name: str | None = ...) -> None: ...
class SessionMetadata(Message):
    name: str
    version: int
    def __init__(self, *, name: str | None = ..., version: int | None = ...) -> None: ...
class ConfigProto(Message):
    class Experimental(Message):
        MlirBridgeRollout: _Enum
        MLIR_BRIDGE_ROLLOUT_UNSPECIFIED: int
        MLIR_BRIDGE_ROLLOUT_ENABLED: int
        MLIR_BRIDGE_ROLLOUT_DISABLED: int
        collective_group_leader: str
        executor_type: str
        recv_buf_max_chunk: int
        use_numa_affinity: bool
        collective_deterministic_sequential_execution: bool
        collective_nccl: bool
        share_session_state_in_clusterspec_propagation: bool
        disable_thread_spinning: bool
        share_cluster_devices_in_session: bool
        session_metadata: SessionMetadata
        optimize_for_static_graph: bool
        enable_mlir_bridge: bool
        mlir_bridge_rollout: int
        enable_mlir_graph_optimization: bool
        disable_output_partition_graphs: bool
        xla_fusion_autotuner_thresh: int
        use_tfrt: bool
        enable_multi_host: bool
        tfrt_use_ifrt: bool
        backend_server_port: int
        target_tpu: bool
        target_gpu: bool
        stream_merge_threshold: int
        disable_functional_ops_lowering: bool
        xla_prefer_single_graph_cluster: bool
        coordination_config: CoordinationServiceConfig
        disable_optimize_for_static_graph: bool
        disable_eager_executor_streaming_enqueue: bool
        finalize_function_library_runtime: bool
        finalize_resource_manager: bool
        tf2xla_dump_dir: str
        online_cost_analysis: bool
        def __init__(self, *, collective_group_leader: str | None = ..., executor_type: str | None = ..., recv_buf_max_chunk: int | None = ..., use_numa_affinity: bool | None = ..., collective_deterministic_sequential_execution: bool | None = ..., collective_nccl: bool | None = ..., share_session_state_in_clusterspec_propagation: bool | None = ..., disable_thread_spinning: bool | None = ..., share_cluster_devices_in_session: bool | None = ..., session_metadata: _In[SessionMetadata] | None = ..., optimize_for_static_graph: bool | None = ..., enable_mlir_bridge: bool | None = ..., mlir_bridge_rollout: int | str | None = ..., enable_mlir_graph_optimization: bool | None = ..., disable_output_partition_graphs: bool | None = ..., xla_fusion_autotuner_thresh: int | None = ..., use_tfrt: bool | None = ..., enable_multi_host: bool | None = ..., tfrt_use_ifrt: bool | None = ..., backend_server_port: int | None = ..., target_tpu: bool | None = ..., target_gpu: bool | None = ..., stream_merge_threshold: int | None = ..., disable_functional_ops_lowering: bool | None = ..., xla_prefer_single_graph_cluster: bool | None = ..., coordination_config: _In[CoordinationServiceConfig] | None = ..., disable_optimize_for_static_graph: bool | None = ..., disable_eager_executor_streaming_enqueue: bool | None = ..., finalize_function_library_runtime: bool | None = ..., finalize_resource_manager: bool | None = ..., tf2xla_dump_dir: str | None = ..., online_cost_analysis: bool | None = ...) -> None: ...
    device_count: ScalarMap[str, int]
    intra_op_parallelism_threads: int
    inter_op_parallelism_threads: int
    use_per_session_threads: bool
    session_inter_op_thread_pool: Messages[ThreadPoolOptionProto]
    placement_period: int
    device_filters: Scalars[str]
    gpu_options: GPUOptions
    pluggable_device_options: GPUOptions
    allow_soft_placement: bool
    log_device_placement: bool
    graph_options: GraphOptions
    operation_timeout_in_ms: int
    rpc_options: RPCOptions
    cluster_def: ClusterDef
    isolate_session_state: bool
    share_cluster_devices_in_session: bool
    experimental: ConfigProto.Experimental
    def __init__(self, *, device_count: Mapping[str, int] | None = ..., intra_op_parallelism_threads: int | None = ..., inter_op_parallelism_threads: int | None = ..., use_per_session_threads: bool | None = ..., session_inter_op_thread_pool: Iterable[_In[ThreadPoolOptionProto]] | None = ..., placement_period: int | None = ..., device_filters: Iterable[str] | None = ..., gpu_options: _In[GPUOptions] | None = ..., pluggable_device_options: _In[GPUOptions] | None = ..., allow_soft_placement: bool | None = ..., log_device_placement: bool | None = ..., graph_options: _In[GraphOptions] | None = ..., operation_timeout_in_ms: int | None = ..., rpc_options: _In[RPCOptions] | None = ..., cluster_def: _In[ClusterDef] | None = ..., isolate_session_state: bool | None = ..., share_cluster_devices_in_session: bool | None = ..., experimental: _In[ConfigProto.Experimental] | None = ...) -> None: ...
class RunOptions(Message):
    TraceLevel: _Enum
    NO_TRACE: int
    SOFTWARE_TRACE: int
    HARDWARE_TRACE: int
    FULL_TRACE: int
    class Experimental(Message):
        class RunHandlerPoolOptions(Message):
            priority: int
            def __init__(self, *, priority: int | None = ...) -> None: ...
        collective_graph_key: int
        use_run_handler_pool: bool
        run_handler_pool_options: RunOptions.Experimental.RunHandlerPoolOptions
        def __init__(self, *, collective_graph_key: int | None = ..., use_run_handler_pool: bool | None = ..., run_handler_pool_options: _In[RunOptions.Experimental.RunHandlerPoolOptions] | None = ...) -> None: ...
    trace_level: int
    timeout_in_ms: int
    inter_op_thread_pool: int
    output_partition_graphs: bool
    debug_options: DebugOptions
    report_tensor_allocations_upon_oom: bool
    experimental: RunOptions.Experimental
    def __init__(self, *, trace_level: int | str | None = ..., timeout_in_ms: int | None = ..., inter_op_thread_pool: int | None = ..., output_partition_graphs: bool | None = ..., debug_options: _In[DebugOptions] | None = ..., report_tensor_allocations_upon_oom: bool | None = ..., experimental: _In[RunOptions.Experimental] | None = ...) -> None: ...
class RunMetadata(Message):
    class FunctionGraphs(Message):
        partition_graphs: Messages[GraphDef]
        pre_optimization_graph: GraphDef
        post_optimization_graph: GraphDef
        def __init__(self, *, partition_graphs: Iterable[_In[GraphDef]] | None = ..., pre_optimization_graph: _In[GraphDef] | None = ..., post_optimization_graph: _In[GraphDef] | None = ...) -> None: ...
    step_stats: StepStats
    cost_graph: CostGraphDef
    partition_graphs: Messages[GraphDef]
    function_graphs: Messages[RunMetadata.FunctionGraphs]
    session_metadata: SessionMetadata
    def __init__(self, *, step_stats: _In[StepStats] | None = ..., cost_graph: _In[CostGraphDef] | None = ..., partition_graphs: Iterable[_In[GraphDef]] | None = ..., function_graphs: Iterable[_In[RunMetadata.FunctionGraphs]] | None = ..., session_metadata: _In[SessionMetadata] | None = ...) -> None: ...
class TensorConnection(Message):
    from_tensor: str
    to_tensor: str
    def __init__(self, *, from_tensor: str | None = ..., to_tensor: str | None = ...) -> None: ...
class CallableOptions(Message):
    feed: Scalars[str]
    fetch: Scalars[str]
    target: Scalars[str]
    run_options: RunOptions
    tensor_connection: Messages[TensorConnection]
    feed_devices: ScalarMap[str, str]
    fetch_devices: ScalarMap[str, str]
    fetch_skip_sync: bool
    def __init__(self, *, feed: Iterable[str] | None = ..., fetch: Iterable[str] | None = ..., target: Iterable[str] | None = ..., run_options: _In[RunOptions] | None = ..., tensor_connection: Iterable[_In[TensorConnection]] | None = ..., feed_devices: Mapping[str, str] | None = ..., fetch_devices: Mapping[str, str] | None = ..., fetch_skip_sync: bool | None = ...) -> None: ...
class BatchingOptions(Message):
    num_batch_threads: int
    max_batch_size: int
    batch_timeout_micros: int
    allowed_batch_sizes: Scalars[int]
    max_enqueued_batches: int
    enable_large_batch_splitting: bool
    mixed_priority_batching_policy: str
    low_priority_max_batch_size: int
    low_priority_batch_timeout_micros: int
    low_priority_allowed_batch_sizes: Scalars[int]
    low_priority_max_enqueued_batches: int
    num_warmup_batch_threads: int
    def __init__(self, *, num_batch_threads: int | None = ..., max_batch_size: int | None = ..., batch_timeout_micros: int | None = ..., allowed_batch_sizes: Iterable[int] | None = ..., max_enqueued_batches: int | None = ..., enable_large_batch_splitting: bool | None = ..., mixed_priority_batching_policy: str | None = ..., low_priority_max_batch_size: int | None = ..., low_priority_batch_timeout_micros: int | None = ..., low_priority_allowed_batch_sizes: Iterable[int] | None = ..., low_priority_max_enqueued_batches: int | None = ..., num_warmup_batch_threads: int | None = ...) -> None: ...

# tensorflow/core/protobuf/debug.proto
class DebugTensorWatch(Message):
    node_name: str
    output_slot: int
    debug_ops: Scalars[str]
    debug_urls: Scalars[str]
    tolerate_debug_op_creation_failures: bool
    def __init__(self, *, node_name: str | None = ..., output_slot: int | None = ..., debug_ops: Iterable[str] | None = ..., debug_urls: Iterable[str] | None = ..., tolerate_debug_op_creation_failures: bool | None = ...) -> None: ...
class DebugOptions(Message):
    debug_tensor_watch_opts: Messages[DebugTensorWatch]
    global_step: int
    reset_disk_byte_usage: bool
    def __init__(self, *, debug_tensor_watch_opts: Iterable[_In[DebugTensorWatch]] | None = ..., global_step: int | None = ..., reset_disk_byte_usage: bool | None = ...) -> None: ...
class DebuggedSourceFile(Message):
    host: str
    file_path: str
    last_modified: int
    bytes: int
    lines: Scalars[str]
    def __init__(self, *, host: str | None = ..., file_path: str | None = ..., last_modified: int | None = ..., bytes: int | None = ..., lines: Iterable[str] | None = ...) -> None: ...
class DebuggedSourceFiles(Message):
    source_files: Messages[DebuggedSourceFile]
    def __init__(self, *, source_files: Iterable[_In[DebuggedSourceFile]] | None = ...) -> None: ...

# tensorflow/core/protobuf/fingerprint.proto
class FingerprintDef(Message):
    saved_model_checksum: int
    graph_def_program_hash: int
    signature_def_hash: int
    saved_object_graph_hash: int
    checkpoint_hash: int
    uuid: str
    version: VersionDef
    def __init__(self, *, saved_model_checksum: int | None = ..., graph_def_program_hash: int | None = ..., signature_def_hash: int | None = ..., saved_object_graph_hash: int | None = ..., checkpoint_hash: int | None = ..., uuid: str | None = ..., version: _In[VersionDef] | None = ...) -> None: ...

# tensorflow/core/protobuf/meta_graph.proto
class MetaGraphDef(Message):
    class MetaInfoDef(Message):
        meta_graph_version: str
        stripped_op_list: OpList
        any_info: any_pb2.Any
        tags: Scalars[str]
        tensorflow_version: str
        tensorflow_git_version: str
        stripped_default_attrs: bool
        function_aliases: ScalarMap[str, str]
        def __init__(self, *, meta_graph_version: str | None = ..., stripped_op_list: _In[OpList] | None = ..., any_info: _In[any_pb2.Any] | None = ..., tags: Iterable[str] | None = ..., tensorflow_version: str | None = ..., tensorflow_git_version: str | None = ..., stripped_default_attrs: bool | None = ..., function_aliases: Mapping[str, str] | None = ...) -> None: ...
    meta_info_def: MetaGraphDef.MetaInfoDef
    graph_def: GraphDef
    saver_def: SaverDef
    collection_def: MessageMap[str, CollectionDef]
    signature_def: MessageMap[str, SignatureDef]
    asset_file_def: Messages[AssetFileDef]
    object_graph_def: SavedObjectGraph
    def __init__(self, *, meta_info_def: _In[MetaGraphDef.MetaInfoDef] | None = ..., graph_def: _In[GraphDef] | None = ..., saver_def: _In[SaverDef] | None = ..., collection_def: Mapping[str, _In[CollectionDef]] | None = ..., signature_def: Mapping[str, _In[SignatureDef]] | None = ..., asset_file_def: Iterable[_In[AssetFileDef]] | None = ..., object_graph_def: _In[SavedObjectGraph] | None = ...) -> None: ...
class CollectionDef(Message):
    class NodeList(Message):
        value: Scalars[str]
        def __init__(self, *, value: Iterable[str] | None = ...) -> None: ...
    class BytesList(Message):
        value: Scalars[bytes]
        def __init__(self, *, value: Iterable[bytes] | None = ...) -> None: ...
    class Int64List(Message):
        value: Scalars[int]
        def __init__(self, *, value: Iterable[int] | None = ...) -> None: ...
    class FloatList(Message):
        value: Scalars[float]
        def __init__(self, *, value: Iterable[float] | None = ...) -> None: ...
    class AnyList(Message):
        value: Messages[any_pb2.Any]
        def __init__(self, *, value: Iterable[_In[any_pb2.Any]] | None = ...) -> None: ...
    node_list: CollectionDef.NodeList
    bytes_list: CollectionDef.BytesList
    int64_list: CollectionDef.Int64List
    float_list: CollectionDef.FloatList
    any_list: CollectionDef.AnyList
    def __init__(self, *, node_list: _In[CollectionDef.NodeList] | None = ..., bytes_list: _In[CollectionDef.BytesList] | None = ..., int64_list: _In[CollectionDef.Int64List] | None = ..., float_list: _In[CollectionDef.FloatList] | None = ..., any_list: _In[CollectionDef.AnyList] | None = ...) -> None: ...
class TensorInfo(Message):
    class CooSparse(Message):
        values_tensor_name: str
        indices_tensor_name: str
        dense_shape_tensor_name: str
        def __init__(self, *, values_tensor_name: str | None = ..., indices_tensor_name: str | None = ..., dense_shape_tensor_name: str | None = ...) -> None: ...
    class CompositeTensor(Message):
        type_spec: TypeSpecProto
        components: Messages[TensorInfo]
        def __init__(self, *, type_spec: _In[TypeSpecProto] | None = ..., components: Iterable[_In[TensorInfo]] | None = ...) -> None: ...
    name: str
    coo_sparse: TensorInfo.CooSparse
    composite_tensor: TensorInfo.CompositeTensor
    dtype: int
    tensor_shape: TensorShapeProto
    def __init__(self, *, name: str | None = ..., coo_sparse: _In[TensorInfo.CooSparse] | None = ..., composite_tensor: _In[TensorInfo.CompositeTensor] | None = ..., dtype: int | str | None = ..., tensor_shape: _In[TensorShapeProto] | None = ...) -> None: ...
class SignatureDef(Message):
    inputs: MessageMap[str, TensorInfo]
    outputs: MessageMap[str, TensorInfo]
    method_name: str
    defaults: MessageMap[str, TensorProto]
    def __init__(self, *, inputs: Mapping[str, _In[TensorInfo]] | None = ..., outputs: Mapping[str, _In[TensorInfo]] | None = ..., method_name: str | None = ..., defaults: Mapping[str, _In[TensorProto]] | None = ...) -> None: ...
class AssetFileDef(Message):
    tensor_info: TensorInfo
    filename: str
    def __init__(self, *, tensor_info: _In[TensorInfo] | None = ..., filename: str | None = ...) -> None: ...

# tensorflow/core/protobuf/named_tensor.proto
class NamedTensorProto(Message):
    name: str
    tensor: TensorProto
    def __init__(self, *, name: str | None = ..., tensor: _In[TensorProto] | None = ...) -> None: ...

# tensorflow/core/protobuf/rewriter_config.proto
class AutoParallelOptions(Message):
    enable: bool
    num_replicas: int
    def __init__(self, *, enable: bool | None = ..., num_replicas: int | None = ...) -> None: ...
class ScopedAllocatorOptions(Message):
    enable_op: Scalars[str]
    def __init__(self, *, enable_op: Iterable[str] | None = ...) -> None: ...
class RewriterConfig(Message):
    Toggle: _Enum
    DEFAULT: int
    ON: int
    OFF: int
    AGGRESSIVE: int
    EXPERIMENTAL_MLIR: int
    EXPERIMENTAL_BOTH: int
    CpuLayout: _Enum
    NO_CONVERSION_ON_CPU: int
    NCHW_TO_NHWC: int
    NHWC_TO_NCHW: int
    NumIterationsType: _Enum
    DEFAULT_NUM_ITERS: int
    ONE: int
    TWO: int
    MemOptType: _Enum
    DEFAULT_MEM_OPT: int
    NO_MEM_OPT: int
    MANUAL: int
    SWAPPING_HEURISTICS: int
    RECOMPUTATION_HEURISTICS: int
    SCHEDULING_HEURISTICS: int
    HEURISTICS: int
    class CustomGraphOptimizer(Message):
        name: str
        parameter_map: MessageMap[str, AttrValue]
        def __init__(self, *, name: str | None = ..., parameter_map: Mapping[str, _In[AttrValue]] | None = ...) -> None: ...
    cpu_layout_conversion: int
    layout_optimizer: int
    constant_folding: int
    shape_optimization: int
    remapping: int
    common_subgraph_elimination: int
    arithmetic_optimization: int
    dependency_optimization: int
    loop_optimization: int
    function_optimization: int
    debug_stripper: int
    disable_model_pruning: bool
    scoped_allocator_optimization: int
    pin_to_host_optimization: int
    implementation_selector: int
    auto_mixed_precision: int
    auto_mixed_precision_mkl: int
    auto_mixed_precision_onednn_bfloat16: int
    auto_mixed_precision_cpu: int
    disable_meta_optimizer: bool
    disable_tfg_optimizer: bool
    use_plugin_optimizers: int
    experimental_conditional_code_motion: int
    meta_optimizer_iterations: int
    min_graph_nodes: int
    experimental_disable_compressed_tensor_optimization: bool
    experimental_disable_folding_quantization_emulation: bool
    memory_optimization: int
    memory_optimizer_target_node_name_scope: str
    meta_optimizer_timeout_ms: int
    auto_parallel: AutoParallelOptions
    fail_on_optimizer_errors: bool
    scoped_allocator_opts: ScopedAllocatorOptions
    optimizers: Scalars[str]
    custom_optimizers: Messages[RewriterConfig.CustomGraphOptimizer]
    inter_optimizer_verifier_config: VerifierConfig
    post_optimization_verifier_config: VerifierConfig
    def __init__(self, *, cpu_layout_conversion: int | str | None = ..., layout_optimizer: int | str | None = ..., constant_folding: int | str | None = ..., shape_optimization: int | str | None = ..., remapping: int | str | None = ..., common_subgraph_elimination: int | str | None = ..., arithmetic_optimization: int | str | None = ..., dependency_optimization: int | str | None = ..., loop_optimization: int | str | None = ..., function_optimization: int | str | None = ..., debug_stripper: int | str | None = ..., disable_model_pruning: bool | None = ..., scoped_allocator_optimization: int | str | None = ..., pin_to_host_optimization: int | str | None = ..., implementation_selector: int | str | None = ..., auto_mixed_precision: int | str | None = ..., auto_mixed_precision_mkl: int | str | None = ..., auto_mixed_precision_onednn_bfloat16: int | str | None = ..., auto_mixed_precision_cpu: int | str | None = ..., disable_meta_optimizer: bool | None = ..., disable_tfg_optimizer: bool | None = ..., use_plugin_optimizers: int | str | None = ..., experimental_conditional_code_motion: int | str | None = ..., meta_optimizer_iterations: int | str | None = ..., min_graph_nodes: int | None = ..., experimental_disable_compressed_tensor_optimization: bool | None = ..., experimental_disable_folding_quantization_emulation: bool | None = ..., memory_optimization: int | str | None = ..., memory_optimizer_target_node_name_scope: str | None = ..., meta_optimizer_timeout_ms: int | None = ..., auto_parallel: _In[AutoParallelOptions] | None = ..., fail_on_optimizer_errors: bool | None = ..., scoped_allocator_opts: _In[ScopedAllocatorOptions] | None = ..., optimizers: Iterable[str] | None = ..., custom_optimizers: Iterable[_In[RewriterConfig.CustomGraphOptimizer]] | None = ..., inter_optimizer_verifier_config: _In[VerifierConfig] | None = ..., post_optimization_verifier_config: _In[VerifierConfig] | None = ...) -> None: ...

# tensorflow/core/protobuf/saved_model.proto
class SavedModel(Message):
    saved_model_schema_version: int
    meta_graphs: Messages[MetaGraphDef]
    def __init__(self, *, saved_model_schema_version: int | None = ..., meta_graphs: Iterable[_In[MetaGraphDef]] | None = ...) -> None: ...

# tensorflow/core/protobuf/saved_object_graph.proto
class SavedObjectGraph(Message):
    nodes: Messages[SavedObject]
    concrete_functions: MessageMap[str, SavedConcreteFunction]
    def __init__(self, *, nodes: Iterable[_In[SavedObject]] | None = ..., concrete_functions: Mapping[str, _In[SavedConcreteFunction]] | None = ...) -> None: ...
class SavedObject(Message):
    children: Messages[TrackableObjectGraph.TrackableObject.ObjectReference]
    dependencies: Messages[TrackableObjectGraph.TrackableObject.ObjectReference]
    slot_variables: Messages[TrackableObjectGraph.TrackableObject.SlotVariableReference]
    user_object: SavedUserObject
    asset: SavedAsset
    function: SavedFunction
    variable: SavedVariable
    bare_concrete_function: SavedBareConcreteFunction
    constant: SavedConstant
    resource: SavedResource
    captured_tensor: CapturedTensor
    saveable_objects: MessageMap[str, SaveableObject]
    registered_name: str
    serialized_user_proto: any_pb2.Any
    registered_saver: str
    def __init__(self, *, children: Iterable[_In[TrackableObjectGraph.TrackableObject.ObjectReference]] | None = ..., dependencies: Iterable[_In[TrackableObjectGraph.TrackableObject.ObjectReference]] | None = ..., slot_variables: Iterable[_In[TrackableObjectGraph.TrackableObject.SlotVariableReference]] | None = ..., user_object: _In[SavedUserObject] | None = ..., asset: _In[SavedAsset] | None = ..., function: _In[SavedFunction] | None = ..., variable: _In[SavedVariable] | None = ..., bare_concrete_function: _In[SavedBareConcreteFunction] | None = ..., constant: _In[SavedConstant] | None = ..., resource: _In[SavedResource] | None = ..., captured_tensor: _In[CapturedTensor] | None = ..., saveable_objects: Mapping[str, _In[SaveableObject]] | None = ..., registered_name: str | None = ..., serialized_user_proto: _In[any_pb2.Any] | None = ..., registered_saver: str | None = ...) -> None: ...
class SavedUserObject(Message):
    identifier: str
    version: VersionDef
    metadata: str
    def __init__(self, *, identifier: str | None = ..., version: _In[VersionDef] | None = ..., metadata: str | None = ...) -> None: ...
class SavedAsset(Message):
    asset_file_def_index: int
    def __init__(self, *, asset_file_def_index: int | None = ...) -> None: ...
class SavedFunction(Message):
    concrete_functions: Scalars[str]
    function_spec: FunctionSpec
    def __init__(self, *, concrete_functions: Iterable[str] | None = ..., function_spec: _In[FunctionSpec] | None = ...) -> None: ...
class CapturedTensor(Message):
    name: str
    concrete_function: str
    def __init__(self, *, name: str | None = ..., concrete_function: str | None = ...) -> None: ...
class SavedConcreteFunction(Message):
    bound_inputs: Scalars[int]
    canonicalized_input_signature: StructuredValue
    output_signature: StructuredValue
    def __init__(self, *, bound_inputs: Iterable[int] | None = ..., canonicalized_input_signature: _In[StructuredValue] | None = ..., output_signature: _In[StructuredValue] | None = ...) -> None: ...
class SavedBareConcreteFunction(Message):
    concrete_function_name: str
    argument_keywords: Scalars[str]
    allowed_positional_arguments: int
    function_spec: FunctionSpec
    def __init__(self, *, concrete_function_name: str | None = ..., argument_keywords: Iterable[str] | None = ..., allowed_positional_arguments: int | None = ..., function_spec: _In[FunctionSpec] | None = ...) -> None: ...
class SavedConstant(Message):
    operation: str
    def __init__(self, *, operation: str | None = ...) -> None: ...
class SavedVariable(Message):
    dtype: int
    shape: TensorShapeProto
    trainable: bool
    synchronization: int
    aggregation: int
    name: str
    device: str
    experimental_distributed_variable_components: Messages[SavedVariable]
    def __init__(self, *, dtype: int | str | None = ..., shape: _In[TensorShapeProto] | None = ..., trainable: bool | None = ..., synchronization: int | str | None = ..., aggregation: int | str | None = ..., name: str | None = ..., device: str | None = ..., experimental_distributed_variable_components: Iterable[_In[SavedVariable]] | None = ...) -> None: ...
class FunctionSpec(Message):
    JitCompile: _Enum
    DEFAULT: int
    ON: int
    OFF: int
    fullargspec: StructuredValue
    is_method: bool
    input_signature: StructuredValue
    jit_compile: int
    def __init__(self, *, fullargspec: _In[StructuredValue] | None = ..., is_method: bool | None = ..., input_signature: _In[StructuredValue] | None = ..., jit_compile: int | str | None = ...) -> None: ...
class SavedResource(Message):
    device: str
    def __init__(self, *, device: str | None = ...) -> None: ...
class SaveableObject(Message):
    save_function: int
    restore_function: int
    def __init__(self, *, save_function: int | None = ..., restore_function: int | None = ...) -> None: ...

# tensorflow/core/protobuf/saver.proto
class SaverDef(Message):
    CheckpointFormatVersion: _Enum
    LEGACY: int
    V1: int
    V2: int
    filename_tensor_name: str
    save_tensor_name: str
    restore_op_name: str
    max_to_keep: int
    sharded: bool
    keep_checkpoint_every_n_hours: float
    version: int
    def __init__(self, *, filename_tensor_name: str | None = ..., save_tensor_name: str | None = ..., restore_op_name: str | None = ..., max_to_keep: int | None = ..., sharded: bool | None = ..., keep_checkpoint_every_n_hours: float | None = ..., version: int | str | None = ...) -> None: ...

# tensorflow/core/protobuf/snapshot.proto
class SnapshotRecord(Message):
    tensor: Messages[TensorProto]
    def __init__(self, *, tensor: Iterable[_In[TensorProto]] | None = ...) -> None: ...
class SnapshotMetadataRecord(Message):
    graph_hash: str
    run_id: str
    creation_timestamp: int
    version: int
    dtype: Scalars[int]
    num_elements: int
    finalized: bool
    def __init__(self, *, graph_hash: str | None = ..., run_id: str | None = ..., creation_timestamp: int | None = ..., version: int | None = ..., dtype: Iterable[int | str] | None = ..., num_elements: int | None = ..., finalized: bool | None = ...) -> None: ...
class TensorMetadata(Message):
    tensor_shape: TensorShapeProto
    tensor_size_bytes: int
    def __init__(self, *, tensor_shape: _In[TensorShapeProto] | None = ..., tensor_size_bytes: int | None = ...) -> None: ...
class SnapshotTensorMetadata(Message):
    tensor_metadata: Messages[TensorMetadata]
    def __init__(self, *, tensor_metadata: Iterable[_In[TensorMetadata]] | None = ...) -> None: ...
class DistributedSnapshotMetadata(Message):
    element_spec: bytes
    compression: str
    def __init__(self, *, element_spec: bytes | None = ..., compression: str | None = ...) -> None: ...

# tensorflow/core/protobuf/struct.proto
class StructuredValue(Message):
    none_value: NoneValue
    float64_value: float
    int64_value: int
    string_value: str
    bool_value: bool
    tensor_shape_value: TensorShapeProto
    tensor_dtype_value: int
    tensor_spec_value: TensorSpecProto
    type_spec_value: TypeSpecProto
    bounded_tensor_spec_value: BoundedTensorSpecProto
    list_value: ListValue
    tuple_value: TupleValue
    dict_value: DictValue
    named_tuple_value: NamedTupleValue
    tensor_value: TensorProto
    numpy_value: TensorProto
    def __init__(self, *, none_value: _In[NoneValue] | None = ..., float64_value: float | None = ..., int64_value: int | None = ..., string_value: str | None = ..., bool_value: bool | None = ..., tensor_shape_value: _In[TensorShapeProto] | None = ..., tensor_dtype_value: int | str | None = ..., tensor_spec_value: _In[TensorSpecProto] | None = ..., type_spec_value: _In[TypeSpecProto] | None = ..., bounded_tensor_spec_value: _In[BoundedTensorSpecProto] | None = ..., list_value: _In[ListValue] | None = ..., tuple_value: _In[TupleValue] | None = ..., dict_value: _In[DictValue] | None = ..., named_tuple_value: _In[NamedTupleValue] | None = ..., tensor_value: _In[TensorProto] | None = ..., numpy_value: _In[TensorProto] | None = ...) -> None: ...
class NoneValue(Message):
    def __init__(self) -> None: ...
class ListValue(Message):
    values: Messages[StructuredValue]
    def __init__(self, *, values: Iterable[_In[StructuredValue]] | None = ...) -> None: ...
class TupleValue(Message):
    values: Messages[StructuredValue]
    def __init__(self, *, values: Iterable[_In[StructuredValue]] | None = ...) -> None: ...
class DictValue(Message):
    fields: MessageMap[str, StructuredValue]
    def __init__(self, *, fields: Mapping[str, _In[StructuredValue]] | None = ...) -> None: ...
class PairValue(Message):
    key: str
    value: StructuredValue
    def __init__(self, *, key: str | None = ..., value: _In[StructuredValue] | None = ...) -> None: ...
class NamedTupleValue(Message):
    name: str
    values: Messages[PairValue]
    def __init__(self, *, name: str | None = ..., values: Iterable[_In[PairValue]] | None = ...) -> None: ...
class TensorSpecProto(Message):
    name: str
    shape: TensorShapeProto
    dtype: int
    def __init__(self, *, name: str | None = ..., shape: _In[TensorShapeProto] | None = ..., dtype: int | str | None = ...) -> None: ...
class BoundedTensorSpecProto(Message):
    name: str
    shape: TensorShapeProto
    dtype: int
    minimum: TensorProto
    maximum: TensorProto
    def __init__(self, *, name: str | None = ..., shape: _In[TensorShapeProto] | None = ..., dtype: int | str | None = ..., minimum: _In[TensorProto] | None = ..., maximum: _In[TensorProto] | None = ...) -> None: ...
class TypeSpecProto(Message):
    TypeSpecClass: _Enum
    UNKNOWN: int
    SPARSE_TENSOR_SPEC: int
    INDEXED_SLICES_SPEC: int
    RAGGED_TENSOR_SPEC: int
    TENSOR_ARRAY_SPEC: int
    DATA_DATASET_SPEC: int
    DATA_ITERATOR_SPEC: int
    OPTIONAL_SPEC: int
    PER_REPLICA_SPEC: int
    VARIABLE_SPEC: int
    ROW_PARTITION_SPEC: int
    REGISTERED_TYPE_SPEC: int
    EXTENSION_TYPE_SPEC: int
    type_spec_class: int
    type_state: StructuredValue
    type_spec_class_name: str
    num_flat_components: int
    def __init__(self, *, type_spec_class: int | str | None = ..., type_state: _In[StructuredValue] | None = ..., type_spec_class_name: str | None = ..., num_flat_components: int | None = ...) -> None: ...

# tensorflow/core/protobuf/tensor_bundle.proto
class BundleHeaderProto(Message):
    Endianness: _Enum
    LITTLE: int
    BIG: int
    num_shards: int
    endianness: int
    version: VersionDef
    def __init__(self, *, num_shards: int | None = ..., endianness: int | str | None = ..., version: _In[VersionDef] | None = ...) -> None: ...
class BundleEntryProto(Message):
    dtype: int
    shape: TensorShapeProto
    shard_id: int
    offset: int
    size: int
    crc32c: int
    slices: Messages[TensorSliceProto]
    def __init__(self, *, dtype: int | str | None = ..., shape: _In[TensorShapeProto] | None = ..., shard_id: int | None = ..., offset: int | None = ..., size: int | None = ..., crc32c: int | None = ..., slices: Iterable[_In[TensorSliceProto]] | None = ...) -> None: ...

# tensorflow/core/protobuf/trackable_object_graph.proto
class TrackableObjectGraph(Message):
    class TrackableObject(Message):
        class ObjectReference(Message):
            node_id: int
            local_name: str
            def __init__(self, *, node_id: int | None = ..., local_name: str | None = ...) -> None: ...
        class SerializedTensor(Message):
            name: str
            full_name: str
            checkpoint_key: str
            def __init__(self, *, name: str | None = ..., full_name: str | None = ..., checkpoint_key: str | None = ...) -> None: ...
        class SlotVariableReference(Message):
            original_variable_node_id: int
            slot_name: str
            slot_variable_node_id: int
            def __init__(self, *, original_variable_node_id: int | None = ..., slot_name: str | None = ..., slot_variable_node_id: int | None = ...) -> None: ...
        children: Messages[TrackableObjectGraph.TrackableObject.ObjectReference]
        attributes: Messages[TrackableObjectGraph.TrackableObject.SerializedTensor]
        slot_variables: Messages[TrackableObjectGraph.TrackableObject.SlotVariableReference]
        registered_saver: RegisteredSaver
        has_checkpoint_values: wrappers_pb2.BoolValue
        def __init__(self, *, children: Iterable[_In[TrackableObjectGraph.TrackableObject.ObjectReference]] | None = ..., attributes: Iterable[_In[TrackableObjectGraph.TrackableObject.SerializedTensor]] | None = ..., slot_variables: Iterable[_In[TrackableObjectGraph.TrackableObject.SlotVariableReference]] | None = ..., registered_saver: _In[RegisteredSaver] | None = ..., has_checkpoint_values: _In[wrappers_pb2.BoolValue] | None = ...) -> None: ...
    nodes: Messages[TrackableObjectGraph.TrackableObject]
    def __init__(self, *, nodes: Iterable[_In[TrackableObjectGraph.TrackableObject]] | None = ...) -> None: ...
class RegisteredSaver(Message):
    name: str
    object_name: str
    def __init__(self, *, name: str | None = ..., object_name: str | None = ...) -> None: ...

# tensorflow/core/protobuf/verifier_config.proto
class VerifierConfig(Message):
    Toggle: _Enum
    DEFAULT: int
    ON: int
    OFF: int
    verification_timeout_in_ms: int
    structure_verifier: int
    def __init__(self, *, verification_timeout_in_ms: int | None = ..., structure_verifier: int | str | None = ...) -> None: ...

# tensorflow/core/util/event.proto
WorkerHealth: _Enum
WorkerShutdownMode: _Enum
class Event(Message):
    wall_time: float
    step: int
    file_version: str
    graph_def: bytes
    summary: Summary
    log_message: LogMessage
    session_log: SessionLog
    tagged_run_metadata: TaggedRunMetadata
    meta_graph_def: bytes
    source_metadata: SourceMetadata
    def __init__(self, *, wall_time: float | None = ..., step: int | None = ..., file_version: str | None = ..., graph_def: bytes | None = ..., summary: _In[Summary] | None = ..., log_message: _In[LogMessage] | None = ..., session_log: _In[SessionLog] | None = ..., tagged_run_metadata: _In[TaggedRunMetadata] | None = ..., meta_graph_def: bytes | None = ..., source_metadata: _In[SourceMetadata] | None = ...) -> None: ...
class SourceMetadata(Message):
    writer: str
    def __init__(self, *, writer: str | None = ...) -> None: ...
class LogMessage(Message):
    Level: _Enum
    UNKNOWN: int
    DEBUGGING: int
    INFO: int
    WARN: int
    ERROR: int
    FATAL: int
    level: int
    message: str
    def __init__(self, *, level: int | str | None = ..., message: str | None = ...) -> None: ...
class SessionLog(Message):
    SessionStatus: _Enum
    STATUS_UNSPECIFIED: int
    START: int
    STOP: int
    CHECKPOINT: int
    status: int
    checkpoint_path: str
    msg: str
    def __init__(self, *, status: int | str | None = ..., checkpoint_path: str | None = ..., msg: str | None = ...) -> None: ...
class TaggedRunMetadata(Message):
    tag: str
    run_metadata: bytes
    def __init__(self, *, tag: str | None = ..., run_metadata: bytes | None = ...) -> None: ...
class WatchdogConfig(Message):
    timeout_ms: int
    def __init__(self, *, timeout_ms: int | None = ...) -> None: ...
class RequestedExitCode(Message):
    exit_code: int
    def __init__(self, *, exit_code: int | None = ...) -> None: ...
class WorkerHeartbeatRequest(Message):
    shutdown_mode: int
    watchdog_config: WatchdogConfig
    exit_code: RequestedExitCode
    def __init__(self, *, shutdown_mode: int | str | None = ..., watchdog_config: _In[WatchdogConfig] | None = ..., exit_code: _In[RequestedExitCode] | None = ...) -> None: ...
class WorkerHeartbeatResponse(Message):
    health_status: int
    worker_log: Messages[Event]
    hostname: str
    def __init__(self, *, health_status: int | str | None = ..., worker_log: Iterable[_In[Event]] | None = ..., hostname: str | None = ...) -> None: ...

# tensorflow/core/util/saved_tensor_slice.proto
class SavedSliceMeta(Message):
    name: str
    shape: TensorShapeProto
    type: int
    slice: Messages[TensorSliceProto]
    def __init__(self, *, name: str | None = ..., shape: _In[TensorShapeProto] | None = ..., type: int | str | None = ..., slice: Iterable[_In[TensorSliceProto]] | None = ...) -> None: ...
class SavedTensorSliceMeta(Message):
    tensor: Messages[SavedSliceMeta]
    versions: VersionDef
    def __init__(self, *, tensor: Iterable[_In[SavedSliceMeta]] | None = ..., versions: _In[VersionDef] | None = ...) -> None: ...
class SavedSlice(Message):
    name: str
    slice: TensorSliceProto
    data: TensorProto
    def __init__(self, *, name: str | None = ..., slice: _In[TensorSliceProto] | None = ..., data: _In[TensorProto] | None = ...) -> None: ...
class SavedTensorSlices(Message):
    meta: SavedTensorSliceMeta
    data: SavedSlice
    def __init__(self, *, meta: _In[SavedTensorSliceMeta] | None = ..., data: _In[SavedSlice] | None = ...) -> None: ...

# tensorflow/python/training/checkpoint_state.proto
class CheckpointState(Message):
    model_checkpoint_path: str
    all_model_checkpoint_paths: Scalars[str]
    all_model_checkpoint_timestamps: Scalars[float]
    last_preserved_timestamp: float
    def __init__(self, *, model_checkpoint_path: str | None = ..., all_model_checkpoint_paths: Iterable[str] | None = ..., all_model_checkpoint_timestamps: Iterable[float] | None = ..., last_preserved_timestamp: float | None = ...) -> None: ...

# tensorflow_serving/apis/classification.proto
class Class(Message):
    label: str
    score: float
    def __init__(self, *, label: str | None = ..., score: float | None = ...) -> None: ...
class Classifications(Message):
    classes: Messages[Class]
    def __init__(self, *, classes: Iterable[_In[Class]] | None = ...) -> None: ...
class ClassificationResult(Message):
    classifications: Messages[Classifications]
    def __init__(self, *, classifications: Iterable[_In[Classifications]] | None = ...) -> None: ...
class ClassificationRequest(Message):
    model_spec: ModelSpec
    input: Input
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., input: _In[Input] | None = ...) -> None: ...
class ClassificationResponse(Message):
    model_spec: ModelSpec
    result: ClassificationResult
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., result: _In[ClassificationResult] | None = ...) -> None: ...

# tensorflow_serving/apis/get_model_metadata.proto
class SignatureDefMap(Message):
    signature_def: MessageMap[str, SignatureDef]
    def __init__(self, *, signature_def: Mapping[str, _In[SignatureDef]] | None = ...) -> None: ...
class GetModelMetadataRequest(Message):
    model_spec: ModelSpec
    metadata_field: Scalars[str]
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., metadata_field: Iterable[str] | None = ...) -> None: ...
class GetModelMetadataResponse(Message):
    model_spec: ModelSpec
    metadata: MessageMap[str, any_pb2.Any]
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., metadata: Mapping[str, _In[any_pb2.Any]] | None = ...) -> None: ...

# tensorflow_serving/apis/get_model_status.proto
class GetModelStatusRequest(Message):
    model_spec: ModelSpec
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ...) -> None: ...
class ModelVersionStatus(Message):
    State: _Enum
    UNKNOWN: int
    START: int
    LOADING: int
    AVAILABLE: int
    UNLOADING: int
    END: int
    version: int
    state: int
    status: StatusProto
    def __init__(self, *, version: int | None = ..., state: int | str | None = ..., status: _In[StatusProto] | None = ...) -> None: ...
class GetModelStatusResponse(Message):
    model_version_status: Messages[ModelVersionStatus]
    def __init__(self, *, model_version_status: Iterable[_In[ModelVersionStatus]] | None = ...) -> None: ...

# tensorflow_serving/apis/inference.proto
class InferenceTask(Message):
    model_spec: ModelSpec
    method_name: str
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., method_name: str | None = ...) -> None: ...
class InferenceResult(Message):
    model_spec: ModelSpec
    classification_result: ClassificationResult
    regression_result: RegressionResult
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., classification_result: _In[ClassificationResult] | None = ..., regression_result: _In[RegressionResult] | None = ...) -> None: ...
class MultiInferenceRequest(Message):
    tasks: Messages[InferenceTask]
    input: Input
    def __init__(self, *, tasks: Iterable[_In[InferenceTask]] | None = ..., input: _In[Input] | None = ...) -> None: ...
class MultiInferenceResponse(Message):
    results: Messages[InferenceResult]
    def __init__(self, *, results: Iterable[_In[InferenceResult]] | None = ...) -> None: ...

# tensorflow_serving/apis/input.proto
class ExampleList(Message):
    examples: Messages[Example]
    def __init__(self, *, examples: Iterable[_In[Example]] | None = ...) -> None: ...
class ExampleListWithContext(Message):
    examples: Messages[Example]
    context: Example
    def __init__(self, *, examples: Iterable[_In[Example]] | None = ..., context: _In[Example] | None = ...) -> None: ...
class Input(Message):
    example_list: ExampleList
    example_list_with_context: ExampleListWithContext
    def __init__(self, *, example_list: _In[ExampleList] | None = ..., example_list_with_context: _In[ExampleListWithContext] | None = ...) -> None: ...

# tensorflow_serving/apis/logging.proto
class LogMetadata(Message):
    model_spec: ModelSpec
    sampling_config: SamplingConfig
    saved_model_tags: Scalars[str]
    timestamp_secs: int
    dc: str
    request_origin: str
    request_criticality: str
    safe_aggregation_privacy_key: int
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., sampling_config: _In[SamplingConfig] | None = ..., saved_model_tags: Iterable[str] | None = ..., timestamp_secs: int | None = ..., dc: str | None = ..., request_origin: str | None = ..., request_criticality: str | None = ..., safe_aggregation_privacy_key: int | None = ...) -> None: ...

# tensorflow_serving/apis/model.proto
class ModelSpec(Message):
    name: str
    version: wrappers_pb2.Int64Value
    version_label: str
    signature_name: str
    def __init__(self, *, name: str | None = ..., version: _In[wrappers_pb2.Int64Value] | None = ..., version_label: str | None = ..., signature_name: str | None = ...) -> None: ...

# tensorflow_serving/apis/model_management.proto
class ReloadConfigRequest(Message):
    config: ModelServerConfig
    metric_names: Scalars[str]
    def __init__(self, *, config: _In[ModelServerConfig] | None = ..., metric_names: Iterable[str] | None = ...) -> None: ...
class ReloadConfigResponse(Message):
    status: StatusProto
    metric: Messages[Metric]
    def __init__(self, *, status: _In[StatusProto] | None = ..., metric: Iterable[_In[Metric]] | None = ...) -> None: ...
class Metric(Message):
    name: str
    int64_value_increase: int
    def __init__(self, *, name: str | None = ..., int64_value_increase: int | None = ...) -> None: ...

# tensorflow_serving/apis/predict.proto
class PredictRequest(Message):
    class RequestOptions(Message):
        DeterministicMode: _Enum
        DETERMINISTIC_MODE_UNSPECIFIED: int
        FIXED_DECODER_SLOT: int
        class Handshake(Message):
            estimated_payload_bytes: int
            def __init__(self, *, estimated_payload_bytes: int | None = ...) -> None: ...
        client_id: bytes
        deterministic_mode: int
        return_additional_arrays_from_prefill: bool
        return_stoptokens: Scalars[int]
        return_all_stoptokens: bool
        max_cache_length: int
        handshake: PredictRequest.RequestOptions.Handshake
        def __init__(self, *, client_id: bytes | None = ..., deterministic_mode: int | str | None = ..., return_additional_arrays_from_prefill: bool | None = ..., return_stoptokens: Iterable[int] | None = ..., return_all_stoptokens: bool | None = ..., max_cache_length: int | None = ..., handshake: _In[PredictRequest.RequestOptions.Handshake] | None = ...) -> None: ...
    model_spec: ModelSpec
    inputs: MessageMap[str, TensorProto]
    output_filter: Scalars[str]
    predict_streamed_options: PredictStreamedOptions
    client_id: bytes
    request_options: PredictRequest.RequestOptions
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., inputs: Mapping[str, _In[TensorProto]] | None = ..., output_filter: Iterable[str] | None = ..., predict_streamed_options: _In[PredictStreamedOptions] | None = ..., client_id: bytes | None = ..., request_options: _In[PredictRequest.RequestOptions] | None = ...) -> None: ...
class PredictStreamedOptions(Message):
    RequestState: _Enum
    NONE: int
    SPLIT: int
    END_SPLIT: int
    CANCEL: int
    request_state: int
    split_dimensions: ScalarMap[str, int]
    return_single_response: bool
    def __init__(self, *, request_state: int | str | None = ..., split_dimensions: Mapping[str, int] | None = ..., return_single_response: bool | None = ...) -> None: ...
class PredictResponse(Message):
    model_spec: ModelSpec
    outputs: MessageMap[str, TensorProto]
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., outputs: Mapping[str, _In[TensorProto]] | None = ...) -> None: ...

# tensorflow_serving/apis/prediction_log.proto
class ClassifyLog(Message):
    request: ClassificationRequest
    response: ClassificationResponse
    def __init__(self, *, request: _In[ClassificationRequest] | None = ..., response: _In[ClassificationResponse] | None = ...) -> None: ...
class RegressLog(Message):
    request: RegressionRequest
    response: RegressionResponse
    def __init__(self, *, request: _In[RegressionRequest] | None = ..., response: _In[RegressionResponse] | None = ...) -> None: ...
class PredictLog(Message):
    request: PredictRequest
    response: PredictResponse
    def __init__(self, *, request: _In[PredictRequest] | None = ..., response: _In[PredictResponse] | None = ...) -> None: ...
class PredictStreamedLog(Message):
    request: Messages[PredictRequest]
    response: Messages[PredictResponse]
    def __init__(self, *, request: Iterable[_In[PredictRequest]] | None = ..., response: Iterable[_In[PredictResponse]] | None = ...) -> None: ...
class MultiInferenceLog(Message):
    request: MultiInferenceRequest
    response: MultiInferenceResponse
    def __init__(self, *, request: _In[MultiInferenceRequest] | None = ..., response: _In[MultiInferenceResponse] | None = ...) -> None: ...
class SessionRunLog(Message):
    request: SessionRunRequest
    response: SessionRunResponse
    def __init__(self, *, request: _In[SessionRunRequest] | None = ..., response: _In[SessionRunResponse] | None = ...) -> None: ...
class PredictionLog(Message):
    log_metadata: LogMetadata
    classify_log: ClassifyLog
    regress_log: RegressLog
    predict_log: PredictLog
    predict_streamed_log: PredictStreamedLog
    multi_inference_log: MultiInferenceLog
    session_run_log: SessionRunLog
    def __init__(self, *, log_metadata: _In[LogMetadata] | None = ..., classify_log: _In[ClassifyLog] | None = ..., regress_log: _In[RegressLog] | None = ..., predict_log: _In[PredictLog] | None = ..., predict_streamed_log: _In[PredictStreamedLog] | None = ..., multi_inference_log: _In[MultiInferenceLog] | None = ..., session_run_log: _In[SessionRunLog] | None = ...) -> None: ...

# tensorflow_serving/apis/regression.proto
class Regression(Message):
    value: float
    def __init__(self, *, value: float | None = ...) -> None: ...
class RegressionResult(Message):
    regressions: Messages[Regression]
    def __init__(self, *, regressions: Iterable[_In[Regression]] | None = ...) -> None: ...
class RegressionRequest(Message):
    model_spec: ModelSpec
    input: Input
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., input: _In[Input] | None = ...) -> None: ...
class RegressionResponse(Message):
    model_spec: ModelSpec
    result: RegressionResult
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., result: _In[RegressionResult] | None = ...) -> None: ...

# tensorflow_serving/apis/session_service.proto
class SessionRunRequest(Message):
    model_spec: ModelSpec
    feed: Messages[NamedTensorProto]
    fetch: Scalars[str]
    target: Scalars[str]
    tensor_name_is_alias: bool
    options: RunOptions
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., feed: Iterable[_In[NamedTensorProto]] | None = ..., fetch: Iterable[str] | None = ..., target: Iterable[str] | None = ..., tensor_name_is_alias: bool | None = ..., options: _In[RunOptions] | None = ...) -> None: ...
class SessionRunResponse(Message):
    model_spec: ModelSpec
    tensor: Messages[NamedTensorProto]
    metadata: RunMetadata
    def __init__(self, *, model_spec: _In[ModelSpec] | None = ..., tensor: Iterable[_In[NamedTensorProto]] | None = ..., metadata: _In[RunMetadata] | None = ...) -> None: ...

# tensorflow_serving/apis/status.proto
class StatusProto(Message):
    error_code: int
    error_message: str
    def __init__(self, *, error_code: int | str | None = ..., error_message: str | None = ...) -> None: ...

# tensorflow_serving/config/file_system_storage_path_source.proto
class FileSystemStoragePathSourceConfig(Message):
    class ServableVersionPolicy(Message):
        class Latest(Message):
            num_versions: int
            def __init__(self, *, num_versions: int | None = ...) -> None: ...
        class All(Message):
            def __init__(self) -> None: ...
        class Specific(Message):
            versions: Scalars[int]
            def __init__(self, *, versions: Iterable[int] | None = ...) -> None: ...
        latest: FileSystemStoragePathSourceConfig.ServableVersionPolicy.Latest
        all: FileSystemStoragePathSourceConfig.ServableVersionPolicy.All
        specific: FileSystemStoragePathSourceConfig.ServableVersionPolicy.Specific
        def __init__(self, *, latest: _In[FileSystemStoragePathSourceConfig.ServableVersionPolicy.Latest] | None = ..., all: _In[FileSystemStoragePathSourceConfig.ServableVersionPolicy.All] | None = ..., specific: _In[FileSystemStoragePathSourceConfig.ServableVersionPolicy.Specific] | None = ...) -> None: ...
    class ServableToMonitor(Message):
        servable_name: str
        base_path: str
        servable_version_policy: FileSystemStoragePathSourceConfig.ServableVersionPolicy
        def __init__(self, *, servable_name: str | None = ..., base_path: str | None = ..., servable_version_policy: _In[FileSystemStoragePathSourceConfig.ServableVersionPolicy] | None = ...) -> None: ...
    servables: Messages[FileSystemStoragePathSourceConfig.ServableToMonitor]
    file_system_poll_wait_seconds: int
    fail_if_zero_versions_at_startup: bool
    servable_versions_always_present: bool
    def __init__(self, *, servables: Iterable[_In[FileSystemStoragePathSourceConfig.ServableToMonitor]] | None = ..., file_system_poll_wait_seconds: int | None = ..., fail_if_zero_versions_at_startup: bool | None = ..., servable_versions_always_present: bool | None = ...) -> None: ...

# tensorflow_serving/config/log_collector_config.proto
class LogCollectorConfig(Message):
    type: str
    filename_prefix: str
    def __init__(self, *, type: str | None = ..., filename_prefix: str | None = ...) -> None: ...

# tensorflow_serving/config/logging_config.proto
class PerTaskSamplingConfig(Message):
    dc: str
    task_index: int
    sampling_rate: float
    def __init__(self, *, dc: str | None = ..., task_index: int | None = ..., sampling_rate: float | None = ...) -> None: ...
class SamplingConfig(Message):
    Attributes: _Enum
    ATTR_DEFAULT: int
    ATTR_REQUEST_ORIGIN: int
    ATTR_REQUEST_CRITICALITY: int
    sampling_rate: float
    per_task_sampling_configs: Messages[PerTaskSamplingConfig]
    attributes: int
    def __init__(self, *, sampling_rate: float | None = ..., per_task_sampling_configs: Iterable[_In[PerTaskSamplingConfig]] | None = ..., attributes: int | None = ...) -> None: ...
class LoggingConfig(Message):
    log_collector_config: LogCollectorConfig
    sampling_config: SamplingConfig
    custom_logging_config: any_pb2.Any
    def __init__(self, *, log_collector_config: _In[LogCollectorConfig] | None = ..., sampling_config: _In[SamplingConfig] | None = ..., custom_logging_config: _In[any_pb2.Any] | None = ...) -> None: ...

# tensorflow_serving/config/model_server_config.proto
ModelType: _Enum
class ModelConfig(Message):
    name: str
    base_path: str
    model_type: int
    model_platform: str
    model_version_policy: FileSystemStoragePathSourceConfig.ServableVersionPolicy
    version_labels: ScalarMap[str, int]
    logging_config: LoggingConfig
    def __init__(self, *, name: str | None = ..., base_path: str | None = ..., model_type: int | str | None = ..., model_platform: str | None = ..., model_version_policy: _In[FileSystemStoragePathSourceConfig.ServableVersionPolicy] | None = ..., version_labels: Mapping[str, int] | None = ..., logging_config: _In[LoggingConfig] | None = ...) -> None: ...
class ModelConfigList(Message):
    config: Messages[ModelConfig]
    def __init__(self, *, config: Iterable[_In[ModelConfig]] | None = ...) -> None: ...
class ModelServerConfig(Message):
    model_config_list: ModelConfigList
    custom_model_config: any_pb2.Any
    def __init__(self, *, model_config_list: _In[ModelConfigList] | None = ..., custom_model_config: _In[any_pb2.Any] | None = ...) -> None: ...

# tensorflow_serving/config/platform_config.proto
class PlatformConfig(Message):
    source_adapter_config: any_pb2.Any
    def __init__(self, *, source_adapter_config: _In[any_pb2.Any] | None = ...) -> None: ...
class PlatformConfigMap(Message):
    platform_configs: MessageMap[str, PlatformConfig]
    def __init__(self, *, platform_configs: Mapping[str, _In[PlatformConfig]] | None = ...) -> None: ...

# xla/tsl/protobuf/coordination_config.proto
class CoordinatedJob(Message):
    name: str
    num_tasks: int
    def __init__(self, *, name: str | None = ..., num_tasks: int | None = ...) -> None: ...
class CoordinationServiceConfig(Message):
    service_type: str
    service_leader: str
    enable_health_check: bool
    cluster_register_timeout_in_ms: int
    cluster_register_with_barrier: bool
    heartbeat_timeout_in_ms: int
    coordinated_job_list: Messages[CoordinatedJob]
    shutdown_barrier_timeout_in_ms: int
    agent_destruction_without_shutdown: bool
    recoverable_jobs: Scalars[str]
    allow_new_incarnation_to_reconnect: bool
    force_disable: bool
    poll_for_error_from_service_at_startup: bool
    def __init__(self, *, service_type: str | None = ..., service_leader: str | None = ..., enable_health_check: bool | None = ..., cluster_register_timeout_in_ms: int | None = ..., cluster_register_with_barrier: bool | None = ..., heartbeat_timeout_in_ms: int | None = ..., coordinated_job_list: Iterable[_In[CoordinatedJob]] | None = ..., shutdown_barrier_timeout_in_ms: int | None = ..., agent_destruction_without_shutdown: bool | None = ..., recoverable_jobs: Iterable[str] | None = ..., allow_new_incarnation_to_reconnect: bool | None = ..., force_disable: bool | None = ..., poll_for_error_from_service_at_startup: bool | None = ...) -> None: ...

# xla/tsl/protobuf/error_codes.proto
Code: _Enum

# xla/tsl/protobuf/histogram.proto
class HistogramProto(Message):
    min: float
    max: float
    num: float
    sum: float
    sum_squares: float
    bucket_limit: Scalars[float]
    bucket: Scalars[float]
    def __init__(self, *, min: float | None = ..., max: float | None = ..., num: float | None = ..., sum: float | None = ..., sum_squares: float | None = ..., bucket_limit: Iterable[float] | None = ..., bucket: Iterable[float] | None = ...) -> None: ...

# xla/tsl/protobuf/rpc_options.proto
class RPCOptions(Message):
    use_rpc_for_inprocess_master: bool
    compression_algorithm: str
    compression_level: int
    cache_rpc_response: bool
    disable_session_connection_sharing: bool
    num_channels_per_target: int
    def __init__(self, *, use_rpc_for_inprocess_master: bool | None = ..., compression_algorithm: str | None = ..., compression_level: int | None = ..., cache_rpc_response: bool | None = ..., disable_session_connection_sharing: bool | None = ..., num_channels_per_target: int | None = ...) -> None: ...

__all__ = ['Example', 'SequenceExample', 'BytesList', 'FloatList', 'Int64List', 'Feature', 'Features', 'FeatureList', 'FeatureLists', 'AllocationDescription', 'AttrValue', 'NameAttrList', 'CostGraphDef', 'FullTypeDef', 'FullTypeId', 'FunctionDefLibrary', 'FunctionDef', 'GradientDef', 'RegisteredGradient', 'GraphDef', 'GraphDebugInfo', 'NodeDef', 'OpDef', 'OpDeprecation', 'OpList', 'ResourceHandleProto', 'AllocationRecord', 'AllocatorMemoryUsed', 'NodeOutput', 'MemoryStats', 'NodeExecStats', 'DeviceStepStats', 'StepStats', 'SummaryDescription', 'SummaryMetadata', 'Summary', 'DataClass', 'TensorProto', 'VariantTensorDataProto', 'TensorDescription', 'TensorShapeProto', 'TensorSliceProto', 'SerializedDType', 'DataType', 'VariableDef', 'SaveSliceInfoDef', 'VariableSynchronization', 'VariableAggregation', 'VersionDef', 'JobDef', 'ClusterDef', 'GPUOptions', 'OptimizerOptions', 'GraphOptions', 'ThreadPoolOptionProto', 'SessionMetadata', 'ConfigProto', 'RunOptions', 'RunMetadata', 'TensorConnection', 'CallableOptions', 'BatchingOptions', 'DebugTensorWatch', 'DebugOptions', 'DebuggedSourceFile', 'DebuggedSourceFiles', 'FingerprintDef', 'MetaGraphDef', 'CollectionDef', 'TensorInfo', 'SignatureDef', 'AssetFileDef', 'NamedTensorProto', 'AutoParallelOptions', 'ScopedAllocatorOptions', 'RewriterConfig', 'SavedModel', 'SavedObjectGraph', 'SavedObject', 'SavedUserObject', 'SavedAsset', 'SavedFunction', 'CapturedTensor', 'SavedConcreteFunction', 'SavedBareConcreteFunction', 'SavedConstant', 'SavedVariable', 'FunctionSpec', 'SavedResource', 'SaveableObject', 'SaverDef', 'SnapshotRecord', 'SnapshotMetadataRecord', 'TensorMetadata', 'SnapshotTensorMetadata', 'DistributedSnapshotMetadata', 'StructuredValue', 'NoneValue', 'ListValue', 'TupleValue', 'DictValue', 'PairValue', 'NamedTupleValue', 'TensorSpecProto', 'BoundedTensorSpecProto', 'TypeSpecProto', 'BundleHeaderProto', 'BundleEntryProto', 'TrackableObjectGraph', 'RegisteredSaver', 'VerifierConfig', 'Event', 'SourceMetadata', 'LogMessage', 'SessionLog', 'TaggedRunMetadata', 'WatchdogConfig', 'RequestedExitCode', 'WorkerHeartbeatRequest', 'WorkerHeartbeatResponse', 'WorkerHealth', 'WorkerShutdownMode', 'SavedSliceMeta', 'SavedTensorSliceMeta', 'SavedSlice', 'SavedTensorSlices', 'CheckpointState', 'Class', 'Classifications', 'ClassificationResult', 'ClassificationRequest', 'ClassificationResponse', 'SignatureDefMap', 'GetModelMetadataRequest', 'GetModelMetadataResponse', 'GetModelStatusRequest', 'ModelVersionStatus', 'GetModelStatusResponse', 'InferenceTask', 'InferenceResult', 'MultiInferenceRequest', 'MultiInferenceResponse', 'ExampleList', 'ExampleListWithContext', 'Input', 'LogMetadata', 'ModelSpec', 'ReloadConfigRequest', 'ReloadConfigResponse', 'Metric', 'PredictRequest', 'PredictStreamedOptions', 'PredictResponse', 'ClassifyLog', 'RegressLog', 'PredictLog', 'PredictStreamedLog', 'MultiInferenceLog', 'SessionRunLog', 'PredictionLog', 'Regression', 'RegressionResult', 'RegressionRequest', 'RegressionResponse', 'SessionRunRequest', 'SessionRunResponse', 'StatusProto', 'FileSystemStoragePathSourceConfig', 'LogCollectorConfig', 'PerTaskSamplingConfig', 'SamplingConfig', 'LoggingConfig', 'ModelConfig', 'ModelConfigList', 'ModelServerConfig', 'ModelType', 'PlatformConfig', 'PlatformConfigMap', 'CoordinatedJob', 'CoordinationServiceConfig', 'Code', 'HistogramProto', 'RPCOptions']
