<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='constant_TENON_ATTRIBUTE_FLOAT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_FLOATS' size='7' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_GRAPH' size='10' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_INT' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_INTS' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_STRING' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_STRINGS' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ATTRIBUTE_TENSOR' size='9' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_BFLOAT16' size='18' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_BOOL' size='11' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_CANCELLED' size='7' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_CHANNELS_AS_IN_MODEL' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_CHANNELS_FIRST' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_CHANNELS_LAST' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_DEVICE_LOST' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_EVENT_KERNEL' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_EVENT_TRANSFER' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_FAILED' size='9' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_FLOAT16' size='12' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_FLOAT32' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_FLOAT64' size='13' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_GENERATOR_CONCURRENT' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_GENERATOR_REGIONS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_INT16' size='7' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_INT32' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_INT4' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_INT64' size='9' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_INT8' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_INVALID' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LAYOUT_DENSE' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LIFETIME_BACKWARD' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LIFETIME_FORWARD' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LIFETIME_FORWARD_TO_BACKWARD' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LOG_DEBUG' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LOG_ERROR' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LOG_INFO' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_LOG_WARNING' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_NOT_FOUND' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OK' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_ONNX_OP_VERSION' size='28' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OPEN_DIM' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OPERAND_ACCEPTS_STRIDES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OPERAND_MAY_OVERWRITE_INPUT' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OPERAND_UNUSED_AT_RUN' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OPERATOR_SIZED_AT_RUN' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_OUT_OF_MEMORY' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_PARAMETER_GRADIENT' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_PARAMETER_VALUE' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_SHAPES_FIXED' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_SHAPES_OPEN' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_SHAPES_SIZED_AT_RUN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_SPACE_HOST' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_SPACE_SHARED_BLOCKS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_SPACE_WHOLE_BLOCKS' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_TENON_OP_VERSION' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UINT16' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UINT32' size='14' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UINT4' size='23' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UINT64' size='15' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UINT8' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UNDEFINED' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UNKNOWN_RANK' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_UNSUPPORTED' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_VALUE_CONSTANT' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_VALUE_FED' size='10' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_VALUE_GRAPH_OUTPUT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_TENON_VALUE_HAS_DEFAULT' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_get_output' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_set_device_input' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_set_device_output' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_set_input' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_set_observer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_bindings_set_output' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_builder_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_builder_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_cancel' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_device_buffer_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_device_buffer_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_device_buffer_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_device_buffer_write' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_explain' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_get_extension' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_model_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_model_load' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_model_load_memory' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_model_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_model_signature' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_model_training_defaults' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_plugin_entry' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_profile' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_run' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_run_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_runtime_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_runtime_describe_plugins' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_runtime_load_plugin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_runtime_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_session_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_session_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_session_reset' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_session_signature' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_apply_gradients' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_compute_gradients' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_evaluate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_explain' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_export' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_load' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_save' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_set_learning_rate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_set_observer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_signature' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_step' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_trainer_write' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_tenon_wait' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_allocator' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_attribute' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_attribute_kind' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_backend' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_batch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_block_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_buffer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_builder' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_channel_order' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_checked_output' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_checker' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_completion' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_context_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_copy_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_device_buffer_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_device_port' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_device_tensor' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_element' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_event_kind' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_export_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_exporter' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_feed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_footprint' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_group' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_host' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_host_tensor' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_import_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_importer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_input_shape' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_instance_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_kernel_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_kernel_generator' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_layout' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_lifetime' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_limits' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_linked_plugin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_load_options' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_log_level' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_measure_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_metrics' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_new_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_new_node' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_new_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_node' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_observer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_offer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_operand_needs' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_operand_query' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_operator' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_operators' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_optimizer_setting' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_option' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_pack_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_parallel_for_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_parameter_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_parameter_part' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_placement_rule' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_plugin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_plugin_option' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_plugin_pin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_profile_options' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_progress' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_quantization' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_run_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_runtime_options' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_scratch_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_session_options' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_shape_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_shape_support' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_signature' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_sink' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_size_args' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_space' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_space_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_status' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_tensor' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_tensor_builder' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_tensor_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_trainer_options' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_training_defaults' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_tenon_value_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='probe.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='80' id='type-id-2'>
      <subrange length='10' type-id='type-id-3' id='type-id-4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='88' id='type-id-5'>
      <subrange length='11' type-id='type-id-3' id='type-id-6'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='96' id='type-id-7'>
      <subrange length='12' type-id='type-id-3' id='type-id-8'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='104' id='type-id-9'>
      <subrange length='13' type-id='type-id-3' id='type-id-10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='112' id='type-id-11'>
      <subrange length='14' type-id='type-id-3' id='type-id-12'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='120' id='type-id-13'>
      <subrange length='15' type-id='type-id-3' id='type-id-14'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='144' id='type-id-15'>
      <subrange length='18' type-id='type-id-3' id='type-id-16'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='8' id='type-id-17'>
      <subrange length='1' type-id='type-id-3' id='type-id-18'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='184' id='type-id-19'>
      <subrange length='23' type-id='type-id-3' id='type-id-20'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='192' id='type-id-21'>
      <subrange length='24' type-id='type-id-3' id='type-id-22'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='224' id='type-id-23'>
      <subrange length='28' type-id='type-id-3' id='type-id-24'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='16' id='type-id-25'>
      <subrange length='2' type-id='type-id-3' id='type-id-26'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='24' id='type-id-27'>
      <subrange length='3' type-id='type-id-3' id='type-id-28'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='32' id='type-id-29'>
      <subrange length='4' type-id='type-id-3' id='type-id-30'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='40' id='type-id-31'>
      <subrange length='5' type-id='type-id-3' id='type-id-32'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='48' id='type-id-33'>
      <subrange length='6' type-id='type-id-3' id='type-id-34'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='56' id='type-id-35'>
      <subrange length='7' type-id='type-id-3' id='type-id-36'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='64' id='type-id-37'>
      <subrange length='8' type-id='type-id-3' id='type-id-38'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='72' id='type-id-39'>
      <subrange length='9' type-id='type-id-3' id='type-id-40'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='type-id-41'/>
    <type-decl name='float' size-in-bits='32' id='type-id-42'/>
    <type-decl name='int' size-in-bits='32' id='type-id-43'/>
    <type-decl name='long int' size-in-bits='64' id='type-id-44'/>
    <class-decl name='tenon_allocator' size-in-bits='576' is-struct='yes' visibility='default' id='type-id-45'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='space_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='spaces' type-id='type-id-47' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='destroy' type-id='type-id-49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='allocate' type-id='type-id-50' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='wrap' type-id='type-id-50' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='release' type-id='type-id-51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='copy_in' type-id='type-id-52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='copy_out' type-id='type-id-52' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_attribute' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-53'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='type-id-54' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tensor_type' type-id='type-id-57' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_backend' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-58'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='create_context' type-id='type-id-59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='destroy_context' type-id='type-id-49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='create_allocator' type-id='type-id-60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='create_tensor_builder' type-id='type-id-61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='create_kernel_generator' type-id='type-id-62' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_batch' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-63'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='input_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='target_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='inputs' type-id='type-id-64' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='targets' type-id='type-id-64' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_block_args' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-65'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='space' type-id='type-id-66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='alignment' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory' type-id='type-id-48' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_buffer' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-67'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='space' type-id='type-id-66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='handle' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_builder' size-in-bits='640' is-struct='yes' visibility='default' id='type-id-68'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='add_input' type-id='type-id-69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='add_constant' type-id='type-id-69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='add_node' type-id='type-id-70' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='add_output' type-id='type-id-71' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='describe' type-id='type-id-72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='add_graph' type-id='type-id-73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='add_state' type-id='type-id-69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='set_state' type-id='type-id-74' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_checked_output' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-75'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='node_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='node' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='detail' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='backend' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='found' type-id='type-id-76' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='expected' type-id='type-id-76' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reason' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_checker' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-77'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='backend_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='backends' type-id='type-id-78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='splits_regions' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='on_output' type-id='type-id-79' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_completion' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-80'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='done' type-id='type-id-81' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_context_args' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-82'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='type-id-83' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_copy_args' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-84'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tensor' type-id='type-id-85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_device_buffer_args' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-86'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='backend' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_device_port' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-87'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='backend' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_device_tensor' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-88'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buffer' type-id='type-id-89' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_event' size-in-bits='512' is-struct='yes' visibility='default' id='type-id-90'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='type-id-91' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='detail' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='backend' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bytes' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='start_ns' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='end_ns' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='thread' type-id='type-id-46' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_export_args' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-92'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='change_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='changes' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='source' type-id='type-id-94' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='model' type-id='type-id-95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='add_file' type-id='type-id-96' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_exporter' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-97'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='export_model' type-id='type-id-98' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_feed' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-99'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='output' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='input' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_file' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-100'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_footprint' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-101'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='alignment' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_group' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-102'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='node_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='output_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nodes' type-id='type-id-103' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='inputs' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='outputs' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='partner' type-id='type-id-104' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_host' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-105'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='abi_min' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='abi_max' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='worker_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='log' type-id='type-id-81' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='parallel_for' type-id='type-id-106' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='get_extension' type-id='type-id-107' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_host_tensor' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-108'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_import_args' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-109'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='file' type-id='type-id-110' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='builder' type-id='type-id-111' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='map_file' type-id='type-id-112' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='signature' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_tensor_bytes' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_importer' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-113'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='import_model' type-id='type-id-114' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_input_shape' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-115'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='rank' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dims' type-id='type-id-116' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_instance_args' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-117'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='option_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='options' type-id='type-id-118' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='type-id-83' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_kernel_args' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-119'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='group' type-id='type-id-120' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='share_packed' type-id='type-id-121' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='add_scratch' type-id='type-id-122' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='report_memory' type-id='type-id-123' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_kernel_generator' size-in-bits='896' is-struct='yes' visibility='default' id='type-id-124'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='shapes' type-id='type-id-125' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='channel_order' type-id='type-id-126' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='default_space' type-id='type-id-66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='device' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='destroy' type-id='type-id-49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='claim' type-id='type-id-127' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='query_operand' type-id='type-id-128' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='create_kernel' type-id='type-id-129' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='destroy_kernel' type-id='type-id-130' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='specialize' type-id='type-id-131' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='destroy_executable' type-id='type-id-130' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='run' type-id='type-id-132' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='wait' type-id='type-id-133' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_limits' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-134'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='nodes' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nesting' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tensor_bytes' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='folded_bytes' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_linked_plugin' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-135'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='manifest' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='entry' type-id='type-id-136' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_load_options' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-137'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='signature' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_measure_args' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-138'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='space' type-id='type-id-66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='layout' type-id='type-id-139' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='type-id-57' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_metrics' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-140'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='loss' type-id='type-id-41' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='predictions' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='correct' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_new_file' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-141'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='append' type-id='type-id-142' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_new_node' size-in-bits='576' is-struct='yes' visibility='default' id='type-id-143'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='domain' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='op' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='version' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='input_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='output_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='attribute_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='inputs' type-id='type-id-144' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='outputs' type-id='type-id-145' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='attributes' type-id='type-id-146' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_new_value' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-147'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='type-id-57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_node' size-in-bits='576' is-struct='yes' visibility='default' id='type-id-148'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='domain' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='op' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='version' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='input_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='output_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='attribute_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='inputs' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='outputs' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='attributes' type-id='type-id-146' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_observer' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-149'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='on_event' type-id='type-id-150' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_offer' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-151'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='node_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='nodes' type-id='type-id-103' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='is_free' type-id='type-id-152' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='claim' type-id='type-id-153' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='decline' type-id='type-id-154' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_operand_needs' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-155'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='space' type-id='type-id-66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='layout' type-id='type-id-139' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='input_index' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='alignment' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='readable_tail' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_operand_query' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-156'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='is_output' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='group' type-id='type-id-120' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_operator' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-157'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='version' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='domain' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shaping_inputs' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='infer' type-id='type-id-158' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_operators' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-159'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='operators' type-id='type-id-160' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_optimizer_setting' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-161'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='type-id-41' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_option' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-162'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_pack_args' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-163'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='source_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sources' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='fill' type-id='type-id-164' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_parallel_for_args' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-165'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='task' type-id='type-id-166' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_parameter_args' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-167'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='index' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='part' type-id='type-id-168' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='items' type-id='type-id-169' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='count' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_placement_rule' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-170'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='op' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nodes' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='backend' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_plugin' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-171'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='abi_version' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='create' type-id='type-id-172' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='destroy' type-id='type-id-49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='get_extension' type-id='type-id-107' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='backend' type-id='type-id-173' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='importer' type-id='type-id-174' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_plugin_option' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-175'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='plugin' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_plugin_pin' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-176'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='plugin' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='version' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sha256' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_profile_options' size-in-bits='64' is-struct='yes' visibility='default' id='type-id-177'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='runs' type-id='type-id-46' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_progress' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-178'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='epoch' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sample' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='notes' type-id='type-id-55' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_quantization' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-179'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='axis' type-id='type-id-180' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='block_size' type-id='type-id-181' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='scales' type-id='type-id-182' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='zero_points' type-id='type-id-183' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_run_args' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-184'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='input_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='output_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='scratch_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='inputs' type-id='type-id-185' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='outputs' type-id='type-id-185' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='scratch' type-id='type-id-186' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='size_output' type-id='type-id-187' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_runtime_options' size-in-bits='640' is-struct='yes' visibility='default' id='type-id-188'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='threads' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='plugin_path_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='plugin_option_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='plugin_paths' type-id='type-id-78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='plugin_options' type-id='type-id-189' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='log' type-id='type-id-81' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='log_self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='pin_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='linked_plugin_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='pins' type-id='type-id-190' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='linked_plugins' type-id='type-id-191' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='limits' type-id='type-id-192' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_scratch_args' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-193'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='space' type-id='type-id-66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lifetime' type-id='type-id-194' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_session_options' size-in-bits='1088' is-struct='yes' visibility='default' id='type-id-195'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='backend_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='backends' type-id='type-id-78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='scheduler' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='executor' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='planner' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='strict' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='shape_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='shapes' type-id='type-id-196' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='unoptimized' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='feed_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='feeds' type-id='type-id-197' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='rule_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='device_port_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='rules' type-id='type-id-198' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='device_ports' type-id='type-id-199' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='costs' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='arena' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='arena_size' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='time_limit_ms' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='checker' type-id='type-id-200' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_shape_args' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-201'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='node' type-id='type-id-104' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='set_output' type-id='type-id-202' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_signature' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-203'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='input_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='output_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='inputs' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='outputs' type-id='type-id-93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='state_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='states' type-id='type-id-93' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_sink' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-204'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='write' type-id='type-id-205' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_size_args' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-206'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='output' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rank' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dims' type-id='type-id-116' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_space_info' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-207'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='alignment' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_tensor' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-208'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='layout' type-id='type-id-139' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='strides' type-id='type-id-116' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='buffer' type-id='type-id-209' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='object' type-id='type-id-48' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_tensor_builder' size-in-bits='512' is-struct='yes' visibility='default' id='type-id-210'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='self' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='destroy' type-id='type-id-49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='measure' type-id='type-id-211' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='create_tensor' type-id='type-id-212' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='destroy_tensor' type-id='type-id-130' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='upload' type-id='type-id-52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='download' type-id='type-id-52' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_tensor_type' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-213'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='element' type-id='type-id-214' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rank' type-id='type-id-180' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dims' type-id='type-id-116' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dim_names' type-id='type-id-78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='quantization' type-id='type-id-215' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_trainer_options' size-in-bits='832' is-struct='yes' visibility='default' id='type-id-216'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='target_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='session' type-id='type-id-217' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='loss' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='reduction' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='optimizer' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='settings' type-id='type-id-218' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='setting_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='trainable_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='trainable' type-id='type-id-78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='last_layers' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='reinitialize_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='reinitialize' type-id='type-id-78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='classes' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='seed' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='memory_budget_bytes' type-id='type-id-56' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_training_defaults' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-219'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='read' type-id='type-id-220' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tenon_value' size-in-bits='512' is-struct='yes' visibility='default' id='type-id-221'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='type-id-222' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='type-id-57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='size' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='consumer_count' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='consumers' type-id='type-id-103' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='producer' type-id='type-id-104' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='type-id-43' id='type-id-223'/>
    <typedef-decl name='__int64_t' type-id='type-id-44' id='type-id-224'/>
    <typedef-decl name='__uint32_t' type-id='type-id-225' id='type-id-226'/>
    <typedef-decl name='__uint64_t' type-id='type-id-3' id='type-id-227'/>
    <typedef-decl name='__uint8_t' type-id='type-id-228' id='type-id-229'/>
    <typedef-decl name='int32_t' type-id='type-id-223' id='type-id-180'/>
    <typedef-decl name='int64_t' type-id='type-id-224' id='type-id-181'/>
    <typedef-decl name='tenon_allocator' type-id='type-id-45' id='type-id-230'/>
    <typedef-decl name='tenon_attribute' type-id='type-id-53' id='type-id-231'/>
    <typedef-decl name='tenon_attribute_kind' type-id='type-id-46' id='type-id-54'/>
    <typedef-decl name='tenon_backend' type-id='type-id-58' id='type-id-232'/>
    <typedef-decl name='tenon_batch' type-id='type-id-63' id='type-id-233'/>
    <typedef-decl name='tenon_bindings' type-id='type-id-234' id='type-id-235'/>
    <typedef-decl name='tenon_block_args' type-id='type-id-65' id='type-id-236'/>
    <typedef-decl name='tenon_buffer' type-id='type-id-67' id='type-id-237'/>
    <typedef-decl name='tenon_builder' type-id='type-id-68' id='type-id-238'/>
    <typedef-decl name='tenon_channel_order' type-id='type-id-46' id='type-id-126'/>
    <typedef-decl name='tenon_checked_output' type-id='type-id-75' id='type-id-239'/>
    <typedef-decl name='tenon_checker' type-id='type-id-77' id='type-id-240'/>
    <typedef-decl name='tenon_completion' type-id='type-id-80' id='type-id-241'/>
    <typedef-decl name='tenon_context_args' type-id='type-id-82' id='type-id-242'/>
    <typedef-decl name='tenon_copy_args' type-id='type-id-84' id='type-id-243'/>
    <typedef-decl name='tenon_device_buffer' type-id='type-id-244' id='type-id-245'/>
    <typedef-decl name='tenon_device_buffer_args' type-id='type-id-86' id='type-id-246'/>
    <typedef-decl name='tenon_device_port' type-id='type-id-87' id='type-id-247'/>
    <typedef-decl name='tenon_device_tensor' type-id='type-id-88' id='type-id-248'/>
    <typedef-decl name='tenon_element' type-id='type-id-180' id='type-id-214'/>
    <typedef-decl name='tenon_event' type-id='type-id-90' id='type-id-249'/>
    <typedef-decl name='tenon_event_kind' type-id='type-id-46' id='type-id-91'/>
    <typedef-decl name='tenon_export_args' type-id='type-id-92' id='type-id-250'/>
    <typedef-decl name='tenon_exporter' type-id='type-id-97' id='type-id-251'/>
    <typedef-decl name='tenon_feed' type-id='type-id-99' id='type-id-252'/>
    <typedef-decl name='tenon_file' type-id='type-id-100' id='type-id-253'/>
    <typedef-decl name='tenon_footprint' type-id='type-id-101' id='type-id-254'/>
    <typedef-decl name='tenon_group' type-id='type-id-102' id='type-id-255'/>
    <typedef-decl name='tenon_host' type-id='type-id-105' id='type-id-256'/>
    <typedef-decl name='tenon_host_tensor' type-id='type-id-108' id='type-id-257'/>
    <typedef-decl name='tenon_import_args' type-id='type-id-109' id='type-id-258'/>
    <typedef-decl name='tenon_importer' type-id='type-id-113' id='type-id-259'/>
    <typedef-decl name='tenon_input_shape' type-id='type-id-115' id='type-id-260'/>
    <typedef-decl name='tenon_instance_args' type-id='type-id-117' id='type-id-261'/>
    <typedef-decl name='tenon_kernel_args' type-id='type-id-119' id='type-id-262'/>
    <typedef-decl name='tenon_kernel_generator' type-id='type-id-124' id='type-id-263'/>
    <typedef-decl name='tenon_layout' type-id='type-id-46' id='type-id-139'/>
    <typedef-decl name='tenon_lifetime' type-id='type-id-264' id='type-id-194'/>
    <typedef-decl name='tenon_limits' type-id='type-id-134' id='type-id-265'/>
    <typedef-decl name='tenon_linked_plugin' type-id='type-id-135' id='type-id-266'/>
    <typedef-decl name='tenon_load_options' type-id='type-id-137' id='type-id-267'/>
    <typedef-decl name='tenon_log_level' type-id='type-id-180' id='type-id-268'/>
    <typedef-decl name='tenon_measure_args' type-id='type-id-138' id='type-id-269'/>
    <typedef-decl name='tenon_metrics' type-id='type-id-140' id='type-id-270'/>
    <typedef-decl name='tenon_model' type-id='type-id-271' id='type-id-272'/>
    <typedef-decl name='tenon_new_file' type-id='type-id-141' id='type-id-273'/>
    <typedef-decl name='tenon_new_node' type-id='type-id-143' id='type-id-274'/>
    <typedef-decl name='tenon_new_value' type-id='type-id-147' id='type-id-275'/>
    <typedef-decl name='tenon_node' type-id='type-id-148' id='type-id-276'/>
    <typedef-decl name='tenon_observer' type-id='type-id-149' id='type-id-277'/>
    <typedef-decl name='tenon_offer' type-id='type-id-151' id='type-id-278'/>
    <typedef-decl name='tenon_operand_needs' type-id='type-id-155' id='type-id-279'/>
    <typedef-decl name='tenon_operand_query' type-id='type-id-156' id='type-id-280'/>
    <typedef-decl name='tenon_operator' type-id='type-id-157' id='type-id-281'/>
    <typedef-decl name='tenon_operators' type-id='type-id-159' id='type-id-282'/>
    <typedef-decl name='tenon_optimizer_setting' type-id='type-id-161' id='type-id-283'/>
    <typedef-decl name='tenon_option' type-id='type-id-162' id='type-id-284'/>
    <typedef-decl name='tenon_pack_args' type-id='type-id-163' id='type-id-285'/>
    <typedef-decl name='tenon_parallel_for_args' type-id='type-id-165' id='type-id-286'/>
    <typedef-decl name='tenon_parameter_args' type-id='type-id-167' id='type-id-287'/>
    <typedef-decl name='tenon_parameter_part' type-id='type-id-46' id='type-id-168'/>
    <typedef-decl name='tenon_placement_rule' type-id='type-id-170' id='type-id-288'/>
    <typedef-decl name='tenon_plugin' type-id='type-id-171' id='type-id-289'/>
    <typedef-decl name='tenon_plugin_option' type-id='type-id-175' id='type-id-290'/>
    <typedef-decl name='tenon_plugin_pin' type-id='type-id-176' id='type-id-291'/>
    <typedef-decl name='tenon_profile_options' type-id='type-id-177' id='type-id-292'/>
    <typedef-decl name='tenon_progress' type-id='type-id-178' id='type-id-293'/>
    <typedef-decl name='tenon_quantization' type-id='type-id-179' id='type-id-294'/>
    <typedef-decl name='tenon_run_args' type-id='type-id-184' id='type-id-295'/>
    <typedef-decl name='tenon_runtime' type-id='type-id-296' id='type-id-297'/>
    <typedef-decl name='tenon_runtime_options' type-id='type-id-188' id='type-id-298'/>
    <typedef-decl name='tenon_scratch_args' type-id='type-id-193' id='type-id-299'/>
    <typedef-decl name='tenon_session' type-id='type-id-300' id='type-id-301'/>
    <typedef-decl name='tenon_session_options' type-id='type-id-195' id='type-id-302'/>
    <typedef-decl name='tenon_shape_args' type-id='type-id-201' id='type-id-303'/>
    <typedef-decl name='tenon_shape_support' type-id='type-id-46' id='type-id-125'/>
    <typedef-decl name='tenon_signature' type-id='type-id-203' id='type-id-304'/>
    <typedef-decl name='tenon_sink' type-id='type-id-204' id='type-id-305'/>
    <typedef-decl name='tenon_size_args' type-id='type-id-206' id='type-id-306'/>
    <typedef-decl name='tenon_space' type-id='type-id-46' id='type-id-66'/>
    <typedef-decl name='tenon_space_info' type-id='type-id-207' id='type-id-307'/>
    <typedef-decl name='tenon_status' type-id='type-id-180' id='type-id-308'/>
    <typedef-decl name='tenon_tensor' type-id='type-id-208' id='type-id-309'/>
    <typedef-decl name='tenon_tensor_builder' type-id='type-id-210' id='type-id-310'/>
    <typedef-decl name='tenon_tensor_type' type-id='type-id-213' id='type-id-311'/>
    <typedef-decl name='tenon_trainer' type-id='type-id-312' id='type-id-313'/>
    <typedef-decl name='tenon_trainer_options' type-id='type-id-216' id='type-id-314'/>
    <typedef-decl name='tenon_training_defaults' type-id='type-id-219' id='type-id-315'/>
    <typedef-decl name='tenon_value' type-id='type-id-221' id='type-id-316'/>
    <typedef-decl name='tenon_value_id' type-id='type-id-46' id='type-id-222'/>
    <typedef-decl name='uint32_t' type-id='type-id-226' id='type-id-46'/>
    <typedef-decl name='uint64_t' type-id='type-id-227' id='type-id-56'/>
    <typedef-decl name='uint8_t' type-id='type-id-229' id='type-id-264'/>
    <type-decl name='unsigned char' size-in-bits='8' id='type-id-228'/>
    <type-decl name='unsigned int' size-in-bits='32' id='type-id-225'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-3'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-317'/>
    <pointer-type-def type-id='type-id-317' size-in-bits='64' id='type-id-55'/>
    <pointer-type-def type-id='type-id-318' size-in-bits='64' id='type-id-319'/>
    <qualified-type-def type-id='type-id-55' const='yes' id='type-id-320'/>
    <pointer-type-def type-id='type-id-320' size-in-bits='64' id='type-id-78'/>
    <qualified-type-def type-id='type-id-42' const='yes' id='type-id-321'/>
    <pointer-type-def type-id='type-id-321' size-in-bits='64' id='type-id-182'/>
    <qualified-type-def type-id='type-id-180' const='yes' id='type-id-322'/>
    <pointer-type-def type-id='type-id-322' size-in-bits='64' id='type-id-183'/>
    <qualified-type-def type-id='type-id-181' const='yes' id='type-id-323'/>
    <pointer-type-def type-id='type-id-323' size-in-bits='64' id='type-id-116'/>
    <qualified-type-def type-id='type-id-230' const='yes' id='type-id-324'/>
    <pointer-type-def type-id='type-id-324' size-in-bits='64' id='type-id-325'/>
    <pointer-type-def type-id='type-id-325' size-in-bits='64' id='type-id-326'/>
    <qualified-type-def type-id='type-id-231' const='yes' id='type-id-327'/>
    <pointer-type-def type-id='type-id-327' size-in-bits='64' id='type-id-328'/>
    <qualified-type-def type-id='type-id-328' const='yes' id='type-id-329'/>
    <pointer-type-def type-id='type-id-329' size-in-bits='64' id='type-id-146'/>
    <qualified-type-def type-id='type-id-58' const='yes' id='type-id-330'/>
    <pointer-type-def type-id='type-id-330' size-in-bits='64' id='type-id-173'/>
    <qualified-type-def type-id='type-id-233' const='yes' id='type-id-331'/>
    <pointer-type-def type-id='type-id-331' size-in-bits='64' id='type-id-332'/>
    <qualified-type-def type-id='type-id-236' const='yes' id='type-id-333'/>
    <pointer-type-def type-id='type-id-333' size-in-bits='64' id='type-id-334'/>
    <qualified-type-def type-id='type-id-237' const='yes' id='type-id-335'/>
    <pointer-type-def type-id='type-id-335' size-in-bits='64' id='type-id-209'/>
    <qualified-type-def type-id='type-id-209' const='yes' id='type-id-336'/>
    <pointer-type-def type-id='type-id-336' size-in-bits='64' id='type-id-186'/>
    <qualified-type-def type-id='type-id-68' const='yes' id='type-id-337'/>
    <qualified-type-def type-id='type-id-238' const='yes' id='type-id-338'/>
    <pointer-type-def type-id='type-id-337' size-in-bits='64' id='type-id-339'/>
    <pointer-type-def type-id='type-id-338' size-in-bits='64' id='type-id-111'/>
    <pointer-type-def type-id='type-id-339' size-in-bits='64' id='type-id-340'/>
    <pointer-type-def type-id='type-id-111' size-in-bits='64' id='type-id-341'/>
    <qualified-type-def type-id='type-id-239' const='yes' id='type-id-342'/>
    <pointer-type-def type-id='type-id-342' size-in-bits='64' id='type-id-343'/>
    <qualified-type-def type-id='type-id-240' const='yes' id='type-id-344'/>
    <pointer-type-def type-id='type-id-344' size-in-bits='64' id='type-id-200'/>
    <qualified-type-def type-id='type-id-241' const='yes' id='type-id-345'/>
    <pointer-type-def type-id='type-id-345' size-in-bits='64' id='type-id-346'/>
    <qualified-type-def type-id='type-id-242' const='yes' id='type-id-347'/>
    <pointer-type-def type-id='type-id-347' size-in-bits='64' id='type-id-348'/>
    <qualified-type-def type-id='type-id-243' const='yes' id='type-id-349'/>
    <pointer-type-def type-id='type-id-349' size-in-bits='64' id='type-id-350'/>
    <qualified-type-def type-id='type-id-246' const='yes' id='type-id-351'/>
    <pointer-type-def type-id='type-id-351' size-in-bits='64' id='type-id-352'/>
    <qualified-type-def type-id='type-id-247' const='yes' id='type-id-353'/>
    <pointer-type-def type-id='type-id-353' size-in-bits='64' id='type-id-354'/>
    <qualified-type-def type-id='type-id-354' const='yes' id='type-id-355'/>
    <pointer-type-def type-id='type-id-355' size-in-bits='64' id='type-id-199'/>
    <qualified-type-def type-id='type-id-248' const='yes' id='type-id-356'/>
    <pointer-type-def type-id='type-id-356' size-in-bits='64' id='type-id-357'/>
    <qualified-type-def type-id='type-id-249' const='yes' id='type-id-358'/>
    <pointer-type-def type-id='type-id-358' size-in-bits='64' id='type-id-359'/>
    <qualified-type-def type-id='type-id-250' const='yes' id='type-id-360'/>
    <pointer-type-def type-id='type-id-360' size-in-bits='64' id='type-id-361'/>
    <qualified-type-def type-id='type-id-252' const='yes' id='type-id-362'/>
    <pointer-type-def type-id='type-id-362' size-in-bits='64' id='type-id-363'/>
    <qualified-type-def type-id='type-id-363' const='yes' id='type-id-364'/>
    <pointer-type-def type-id='type-id-364' size-in-bits='64' id='type-id-197'/>
    <qualified-type-def type-id='type-id-253' const='yes' id='type-id-365'/>
    <pointer-type-def type-id='type-id-365' size-in-bits='64' id='type-id-110'/>
    <pointer-type-def type-id='type-id-110' size-in-bits='64' id='type-id-366'/>
    <qualified-type-def type-id='type-id-255' const='yes' id='type-id-367'/>
    <pointer-type-def type-id='type-id-367' size-in-bits='64' id='type-id-120'/>
    <qualified-type-def type-id='type-id-256' const='yes' id='type-id-368'/>
    <pointer-type-def type-id='type-id-368' size-in-bits='64' id='type-id-83'/>
    <qualified-type-def type-id='type-id-257' const='yes' id='type-id-369'/>
    <pointer-type-def type-id='type-id-369' size-in-bits='64' id='type-id-76'/>
    <qualified-type-def type-id='type-id-76' const='yes' id='type-id-370'/>
    <pointer-type-def type-id='type-id-370' size-in-bits='64' id='type-id-64'/>
    <pointer-type-def type-id='type-id-76' size-in-bits='64' id='type-id-371'/>
    <qualified-type-def type-id='type-id-258' const='yes' id='type-id-372'/>
    <pointer-type-def type-id='type-id-372' size-in-bits='64' id='type-id-94'/>
    <qualified-type-def type-id='type-id-113' const='yes' id='type-id-373'/>
    <pointer-type-def type-id='type-id-373' size-in-bits='64' id='type-id-174'/>
    <qualified-type-def type-id='type-id-260' const='yes' id='type-id-374'/>
    <pointer-type-def type-id='type-id-374' size-in-bits='64' id='type-id-375'/>
    <qualified-type-def type-id='type-id-375' const='yes' id='type-id-376'/>
    <pointer-type-def type-id='type-id-376' size-in-bits='64' id='type-id-196'/>
    <qualified-type-def type-id='type-id-261' const='yes' id='type-id-377'/>
    <pointer-type-def type-id='type-id-377' size-in-bits='64' id='type-id-378'/>
    <qualified-type-def type-id='type-id-262' const='yes' id='type-id-379'/>
    <pointer-type-def type-id='type-id-379' size-in-bits='64' id='type-id-380'/>
    <qualified-type-def type-id='type-id-263' const='yes' id='type-id-381'/>
    <pointer-type-def type-id='type-id-381' size-in-bits='64' id='type-id-382'/>
    <pointer-type-def type-id='type-id-382' size-in-bits='64' id='type-id-383'/>
    <qualified-type-def type-id='type-id-265' const='yes' id='type-id-384'/>
    <pointer-type-def type-id='type-id-384' size-in-bits='64' id='type-id-192'/>
    <qualified-type-def type-id='type-id-266' const='yes' id='type-id-385'/>
    <pointer-type-def type-id='type-id-385' size-in-bits='64' id='type-id-386'/>
    <qualified-type-def type-id='type-id-386' const='yes' id='type-id-387'/>
    <pointer-type-def type-id='type-id-387' size-in-bits='64' id='type-id-191'/>
    <qualified-type-def type-id='type-id-267' const='yes' id='type-id-388'/>
    <pointer-type-def type-id='type-id-388' size-in-bits='64' id='type-id-389'/>
    <qualified-type-def type-id='type-id-269' const='yes' id='type-id-390'/>
    <pointer-type-def type-id='type-id-390' size-in-bits='64' id='type-id-391'/>
    <qualified-type-def type-id='type-id-272' const='yes' id='type-id-392'/>
    <pointer-type-def type-id='type-id-392' size-in-bits='64' id='type-id-393'/>
    <qualified-type-def type-id='type-id-273' const='yes' id='type-id-394'/>
    <pointer-type-def type-id='type-id-394' size-in-bits='64' id='type-id-95'/>
    <pointer-type-def type-id='type-id-95' size-in-bits='64' id='type-id-395'/>
    <qualified-type-def type-id='type-id-274' const='yes' id='type-id-396'/>
    <pointer-type-def type-id='type-id-396' size-in-bits='64' id='type-id-397'/>
    <qualified-type-def type-id='type-id-275' const='yes' id='type-id-398'/>
    <pointer-type-def type-id='type-id-398' size-in-bits='64' id='type-id-399'/>
    <qualified-type-def type-id='type-id-399' const='yes' id='type-id-400'/>
    <pointer-type-def type-id='type-id-400' size-in-bits='64' id='type-id-145'/>
    <qualified-type-def type-id='type-id-276' const='yes' id='type-id-401'/>
    <pointer-type-def type-id='type-id-401' size-in-bits='64' id='type-id-104'/>
    <qualified-type-def type-id='type-id-104' const='yes' id='type-id-402'/>
    <pointer-type-def type-id='type-id-402' size-in-bits='64' id='type-id-103'/>
    <qualified-type-def type-id='type-id-277' const='yes' id='type-id-403'/>
    <pointer-type-def type-id='type-id-403' size-in-bits='64' id='type-id-404'/>
    <qualified-type-def type-id='type-id-278' const='yes' id='type-id-405'/>
    <pointer-type-def type-id='type-id-405' size-in-bits='64' id='type-id-406'/>
    <qualified-type-def type-id='type-id-280' const='yes' id='type-id-407'/>
    <pointer-type-def type-id='type-id-407' size-in-bits='64' id='type-id-408'/>
    <qualified-type-def type-id='type-id-281' const='yes' id='type-id-409'/>
    <pointer-type-def type-id='type-id-409' size-in-bits='64' id='type-id-410'/>
    <qualified-type-def type-id='type-id-410' const='yes' id='type-id-411'/>
    <pointer-type-def type-id='type-id-411' size-in-bits='64' id='type-id-160'/>
    <qualified-type-def type-id='type-id-283' const='yes' id='type-id-412'/>
    <pointer-type-def type-id='type-id-412' size-in-bits='64' id='type-id-413'/>
    <qualified-type-def type-id='type-id-413' const='yes' id='type-id-414'/>
    <pointer-type-def type-id='type-id-414' size-in-bits='64' id='type-id-218'/>
    <qualified-type-def type-id='type-id-284' const='yes' id='type-id-415'/>
    <pointer-type-def type-id='type-id-415' size-in-bits='64' id='type-id-416'/>
    <qualified-type-def type-id='type-id-416' const='yes' id='type-id-417'/>
    <pointer-type-def type-id='type-id-417' size-in-bits='64' id='type-id-118'/>
    <qualified-type-def type-id='type-id-285' const='yes' id='type-id-418'/>
    <pointer-type-def type-id='type-id-418' size-in-bits='64' id='type-id-419'/>
    <qualified-type-def type-id='type-id-286' const='yes' id='type-id-420'/>
    <pointer-type-def type-id='type-id-420' size-in-bits='64' id='type-id-421'/>
    <qualified-type-def type-id='type-id-287' const='yes' id='type-id-422'/>
    <pointer-type-def type-id='type-id-422' size-in-bits='64' id='type-id-423'/>
    <qualified-type-def type-id='type-id-288' const='yes' id='type-id-424'/>
    <pointer-type-def type-id='type-id-424' size-in-bits='64' id='type-id-425'/>
    <qualified-type-def type-id='type-id-425' const='yes' id='type-id-426'/>
    <pointer-type-def type-id='type-id-426' size-in-bits='64' id='type-id-198'/>
    <qualified-type-def type-id='type-id-289' const='yes' id='type-id-427'/>
    <pointer-type-def type-id='type-id-427' size-in-bits='64' id='type-id-428'/>
    <pointer-type-def type-id='type-id-428' size-in-bits='64' id='type-id-429'/>
    <qualified-type-def type-id='type-id-290' const='yes' id='type-id-430'/>
    <pointer-type-def type-id='type-id-430' size-in-bits='64' id='type-id-431'/>
    <qualified-type-def type-id='type-id-431' const='yes' id='type-id-432'/>
    <pointer-type-def type-id='type-id-432' size-in-bits='64' id='type-id-189'/>
    <qualified-type-def type-id='type-id-291' const='yes' id='type-id-433'/>
    <pointer-type-def type-id='type-id-433' size-in-bits='64' id='type-id-434'/>
    <qualified-type-def type-id='type-id-434' const='yes' id='type-id-435'/>
    <pointer-type-def type-id='type-id-435' size-in-bits='64' id='type-id-190'/>
    <qualified-type-def type-id='type-id-292' const='yes' id='type-id-436'/>
    <pointer-type-def type-id='type-id-436' size-in-bits='64' id='type-id-437'/>
    <qualified-type-def type-id='type-id-293' const='yes' id='type-id-438'/>
    <pointer-type-def type-id='type-id-438' size-in-bits='64' id='type-id-439'/>
    <pointer-type-def type-id='type-id-439' size-in-bits='64' id='type-id-440'/>
    <qualified-type-def type-id='type-id-294' const='yes' id='type-id-441'/>
    <pointer-type-def type-id='type-id-441' size-in-bits='64' id='type-id-215'/>
    <qualified-type-def type-id='type-id-295' const='yes' id='type-id-442'/>
    <pointer-type-def type-id='type-id-442' size-in-bits='64' id='type-id-443'/>
    <qualified-type-def type-id='type-id-298' const='yes' id='type-id-444'/>
    <pointer-type-def type-id='type-id-444' size-in-bits='64' id='type-id-445'/>
    <qualified-type-def type-id='type-id-299' const='yes' id='type-id-446'/>
    <pointer-type-def type-id='type-id-446' size-in-bits='64' id='type-id-447'/>
    <qualified-type-def type-id='type-id-301' const='yes' id='type-id-448'/>
    <pointer-type-def type-id='type-id-448' size-in-bits='64' id='type-id-449'/>
    <qualified-type-def type-id='type-id-302' const='yes' id='type-id-450'/>
    <pointer-type-def type-id='type-id-450' size-in-bits='64' id='type-id-217'/>
    <qualified-type-def type-id='type-id-303' const='yes' id='type-id-451'/>
    <pointer-type-def type-id='type-id-451' size-in-bits='64' id='type-id-452'/>
    <qualified-type-def type-id='type-id-304' const='yes' id='type-id-453'/>
    <pointer-type-def type-id='type-id-453' size-in-bits='64' id='type-id-454'/>
    <pointer-type-def type-id='type-id-455' size-in-bits='64' id='type-id-456'/>
    <pointer-type-def type-id='type-id-457' size-in-bits='64' id='type-id-458'/>
    <pointer-type-def type-id='type-id-459' size-in-bits='64' id='type-id-460'/>
    <qualified-type-def type-id='type-id-305' const='yes' id='type-id-461'/>
    <pointer-type-def type-id='type-id-461' size-in-bits='64' id='type-id-462'/>
    <qualified-type-def type-id='type-id-306' const='yes' id='type-id-463'/>
    <pointer-type-def type-id='type-id-463' size-in-bits='64' id='type-id-464'/>
    <qualified-type-def type-id='type-id-307' const='yes' id='type-id-465'/>
    <pointer-type-def type-id='type-id-465' size-in-bits='64' id='type-id-466'/>
    <qualified-type-def type-id='type-id-466' const='yes' id='type-id-467'/>
    <pointer-type-def type-id='type-id-467' size-in-bits='64' id='type-id-47'/>
    <qualified-type-def type-id='type-id-309' const='yes' id='type-id-468'/>
    <pointer-type-def type-id='type-id-468' size-in-bits='64' id='type-id-85'/>
    <qualified-type-def type-id='type-id-85' const='yes' id='type-id-469'/>
    <pointer-type-def type-id='type-id-469' size-in-bits='64' id='type-id-185'/>
    <qualified-type-def type-id='type-id-310' const='yes' id='type-id-470'/>
    <pointer-type-def type-id='type-id-470' size-in-bits='64' id='type-id-471'/>
    <pointer-type-def type-id='type-id-471' size-in-bits='64' id='type-id-472'/>
    <qualified-type-def type-id='type-id-311' const='yes' id='type-id-473'/>
    <pointer-type-def type-id='type-id-473' size-in-bits='64' id='type-id-57'/>
    <qualified-type-def type-id='type-id-313' const='yes' id='type-id-474'/>
    <pointer-type-def type-id='type-id-474' size-in-bits='64' id='type-id-475'/>
    <qualified-type-def type-id='type-id-314' const='yes' id='type-id-476'/>
    <pointer-type-def type-id='type-id-476' size-in-bits='64' id='type-id-477'/>
    <qualified-type-def type-id='type-id-316' const='yes' id='type-id-478'/>
    <pointer-type-def type-id='type-id-478' size-in-bits='64' id='type-id-479'/>
    <pointer-type-def type-id='type-id-480' size-in-bits='64' id='type-id-72'/>
    <qualified-type-def type-id='type-id-479' const='yes' id='type-id-481'/>
    <pointer-type-def type-id='type-id-481' size-in-bits='64' id='type-id-93'/>
    <qualified-type-def type-id='type-id-222' const='yes' id='type-id-482'/>
    <pointer-type-def type-id='type-id-482' size-in-bits='64' id='type-id-144'/>
    <pointer-type-def type-id='type-id-42' size-in-bits='64' id='type-id-169'/>
    <pointer-type-def type-id='type-id-230' size-in-bits='64' id='type-id-483'/>
    <pointer-type-def type-id='type-id-231' size-in-bits='64' id='type-id-484'/>
    <pointer-type-def type-id='type-id-54' size-in-bits='64' id='type-id-485'/>
    <pointer-type-def type-id='type-id-232' size-in-bits='64' id='type-id-486'/>
    <pointer-type-def type-id='type-id-233' size-in-bits='64' id='type-id-487'/>
    <pointer-type-def type-id='type-id-235' size-in-bits='64' id='type-id-488'/>
    <pointer-type-def type-id='type-id-488' size-in-bits='64' id='type-id-489'/>
    <pointer-type-def type-id='type-id-236' size-in-bits='64' id='type-id-490'/>
    <pointer-type-def type-id='type-id-237' size-in-bits='64' id='type-id-491'/>
    <pointer-type-def type-id='type-id-238' size-in-bits='64' id='type-id-492'/>
    <pointer-type-def type-id='type-id-126' size-in-bits='64' id='type-id-493'/>
    <pointer-type-def type-id='type-id-239' size-in-bits='64' id='type-id-494'/>
    <pointer-type-def type-id='type-id-240' size-in-bits='64' id='type-id-495'/>
    <pointer-type-def type-id='type-id-241' size-in-bits='64' id='type-id-496'/>
    <pointer-type-def type-id='type-id-242' size-in-bits='64' id='type-id-497'/>
    <pointer-type-def type-id='type-id-243' size-in-bits='64' id='type-id-498'/>
    <pointer-type-def type-id='type-id-245' size-in-bits='64' id='type-id-89'/>
    <pointer-type-def type-id='type-id-89' size-in-bits='64' id='type-id-499'/>
    <pointer-type-def type-id='type-id-246' size-in-bits='64' id='type-id-500'/>
    <pointer-type-def type-id='type-id-247' size-in-bits='64' id='type-id-501'/>
    <pointer-type-def type-id='type-id-248' size-in-bits='64' id='type-id-502'/>
    <pointer-type-def type-id='type-id-214' size-in-bits='64' id='type-id-503'/>
    <pointer-type-def type-id='type-id-249' size-in-bits='64' id='type-id-504'/>
    <pointer-type-def type-id='type-id-91' size-in-bits='64' id='type-id-505'/>
    <pointer-type-def type-id='type-id-250' size-in-bits='64' id='type-id-506'/>
    <pointer-type-def type-id='type-id-251' size-in-bits='64' id='type-id-507'/>
    <pointer-type-def type-id='type-id-252' size-in-bits='64' id='type-id-508'/>
    <pointer-type-def type-id='type-id-253' size-in-bits='64' id='type-id-509'/>
    <pointer-type-def type-id='type-id-254' size-in-bits='64' id='type-id-510'/>
    <pointer-type-def type-id='type-id-255' size-in-bits='64' id='type-id-511'/>
    <pointer-type-def type-id='type-id-256' size-in-bits='64' id='type-id-512'/>
    <pointer-type-def type-id='type-id-257' size-in-bits='64' id='type-id-513'/>
    <pointer-type-def type-id='type-id-258' size-in-bits='64' id='type-id-514'/>
    <pointer-type-def type-id='type-id-259' size-in-bits='64' id='type-id-515'/>
    <pointer-type-def type-id='type-id-260' size-in-bits='64' id='type-id-516'/>
    <pointer-type-def type-id='type-id-261' size-in-bits='64' id='type-id-517'/>
    <pointer-type-def type-id='type-id-262' size-in-bits='64' id='type-id-518'/>
    <pointer-type-def type-id='type-id-263' size-in-bits='64' id='type-id-519'/>
    <pointer-type-def type-id='type-id-139' size-in-bits='64' id='type-id-520'/>
    <pointer-type-def type-id='type-id-194' size-in-bits='64' id='type-id-521'/>
    <pointer-type-def type-id='type-id-265' size-in-bits='64' id='type-id-522'/>
    <pointer-type-def type-id='type-id-266' size-in-bits='64' id='type-id-523'/>
    <pointer-type-def type-id='type-id-267' size-in-bits='64' id='type-id-524'/>
    <pointer-type-def type-id='type-id-268' size-in-bits='64' id='type-id-525'/>
    <pointer-type-def type-id='type-id-269' size-in-bits='64' id='type-id-526'/>
    <pointer-type-def type-id='type-id-270' size-in-bits='64' id='type-id-527'/>
    <pointer-type-def type-id='type-id-272' size-in-bits='64' id='type-id-528'/>
    <pointer-type-def type-id='type-id-528' size-in-bits='64' id='type-id-529'/>
    <pointer-type-def type-id='type-id-273' size-in-bits='64' id='type-id-530'/>
    <pointer-type-def type-id='type-id-274' size-in-bits='64' id='type-id-531'/>
    <pointer-type-def type-id='type-id-275' size-in-bits='64' id='type-id-532'/>
    <pointer-type-def type-id='type-id-276' size-in-bits='64' id='type-id-533'/>
    <pointer-type-def type-id='type-id-277' size-in-bits='64' id='type-id-534'/>
    <pointer-type-def type-id='type-id-278' size-in-bits='64' id='type-id-535'/>
    <pointer-type-def type-id='type-id-279' size-in-bits='64' id='type-id-536'/>
    <pointer-type-def type-id='type-id-280' size-in-bits='64' id='type-id-537'/>
    <pointer-type-def type-id='type-id-281' size-in-bits='64' id='type-id-538'/>
    <pointer-type-def type-id='type-id-282' size-in-bits='64' id='type-id-539'/>
    <pointer-type-def type-id='type-id-283' size-in-bits='64' id='type-id-540'/>
    <pointer-type-def type-id='type-id-284' size-in-bits='64' id='type-id-541'/>
    <pointer-type-def type-id='type-id-285' size-in-bits='64' id='type-id-542'/>
    <pointer-type-def type-id='type-id-286' size-in-bits='64' id='type-id-543'/>
    <pointer-type-def type-id='type-id-287' size-in-bits='64' id='type-id-544'/>
    <pointer-type-def type-id='type-id-168' size-in-bits='64' id='type-id-545'/>
    <pointer-type-def type-id='type-id-288' size-in-bits='64' id='type-id-546'/>
    <pointer-type-def type-id='type-id-289' size-in-bits='64' id='type-id-547'/>
    <pointer-type-def type-id='type-id-290' size-in-bits='64' id='type-id-548'/>
    <pointer-type-def type-id='type-id-291' size-in-bits='64' id='type-id-549'/>
    <pointer-type-def type-id='type-id-292' size-in-bits='64' id='type-id-550'/>
    <pointer-type-def type-id='type-id-293' size-in-bits='64' id='type-id-551'/>
    <pointer-type-def type-id='type-id-294' size-in-bits='64' id='type-id-552'/>
    <pointer-type-def type-id='type-id-295' size-in-bits='64' id='type-id-553'/>
    <pointer-type-def type-id='type-id-297' size-in-bits='64' id='type-id-554'/>
    <pointer-type-def type-id='type-id-554' size-in-bits='64' id='type-id-555'/>
    <pointer-type-def type-id='type-id-298' size-in-bits='64' id='type-id-556'/>
    <pointer-type-def type-id='type-id-299' size-in-bits='64' id='type-id-557'/>
    <pointer-type-def type-id='type-id-301' size-in-bits='64' id='type-id-558'/>
    <pointer-type-def type-id='type-id-558' size-in-bits='64' id='type-id-559'/>
    <pointer-type-def type-id='type-id-302' size-in-bits='64' id='type-id-560'/>
    <pointer-type-def type-id='type-id-303' size-in-bits='64' id='type-id-561'/>
    <pointer-type-def type-id='type-id-125' size-in-bits='64' id='type-id-562'/>
    <pointer-type-def type-id='type-id-304' size-in-bits='64' id='type-id-563'/>
    <pointer-type-def type-id='type-id-305' size-in-bits='64' id='type-id-564'/>
    <pointer-type-def type-id='type-id-306' size-in-bits='64' id='type-id-565'/>
    <pointer-type-def type-id='type-id-66' size-in-bits='64' id='type-id-566'/>
    <pointer-type-def type-id='type-id-307' size-in-bits='64' id='type-id-567'/>
    <pointer-type-def type-id='type-id-308' size-in-bits='64' id='type-id-568'/>
    <pointer-type-def type-id='type-id-309' size-in-bits='64' id='type-id-569'/>
    <pointer-type-def type-id='type-id-310' size-in-bits='64' id='type-id-570'/>
    <pointer-type-def type-id='type-id-311' size-in-bits='64' id='type-id-571'/>
    <pointer-type-def type-id='type-id-313' size-in-bits='64' id='type-id-572'/>
    <pointer-type-def type-id='type-id-572' size-in-bits='64' id='type-id-573'/>
    <pointer-type-def type-id='type-id-314' size-in-bits='64' id='type-id-574'/>
    <pointer-type-def type-id='type-id-315' size-in-bits='64' id='type-id-575'/>
    <pointer-type-def type-id='type-id-316' size-in-bits='64' id='type-id-576'/>
    <pointer-type-def type-id='type-id-222' size-in-bits='64' id='type-id-577'/>
    <pointer-type-def type-id='type-id-578' size-in-bits='64' id='type-id-152'/>
    <pointer-type-def type-id='type-id-579' size-in-bits='64' id='type-id-580'/>
    <pointer-type-def type-id='type-id-581' size-in-bits='64' id='type-id-136'/>
    <pointer-type-def type-id='type-id-582' size-in-bits='64' id='type-id-172'/>
    <pointer-type-def type-id='type-id-583' size-in-bits='64' id='type-id-584'/>
    <pointer-type-def type-id='type-id-585' size-in-bits='64' id='type-id-586'/>
    <pointer-type-def type-id='type-id-587' size-in-bits='64' id='type-id-588'/>
    <pointer-type-def type-id='type-id-589' size-in-bits='64' id='type-id-590'/>
    <pointer-type-def type-id='type-id-591' size-in-bits='64' id='type-id-592'/>
    <pointer-type-def type-id='type-id-593' size-in-bits='64' id='type-id-594'/>
    <pointer-type-def type-id='type-id-595' size-in-bits='64' id='type-id-596'/>
    <pointer-type-def type-id='type-id-597' size-in-bits='64' id='type-id-598'/>
    <pointer-type-def type-id='type-id-599' size-in-bits='64' id='type-id-600'/>
    <pointer-type-def type-id='type-id-601' size-in-bits='64' id='type-id-602'/>
    <pointer-type-def type-id='type-id-603' size-in-bits='64' id='type-id-604'/>
    <pointer-type-def type-id='type-id-605' size-in-bits='64' id='type-id-606'/>
    <pointer-type-def type-id='type-id-607' size-in-bits='64' id='type-id-608'/>
    <pointer-type-def type-id='type-id-609' size-in-bits='64' id='type-id-610'/>
    <pointer-type-def type-id='type-id-611' size-in-bits='64' id='type-id-612'/>
    <pointer-type-def type-id='type-id-613' size-in-bits='64' id='type-id-614'/>
    <pointer-type-def type-id='type-id-615' size-in-bits='64' id='type-id-616'/>
    <pointer-type-def type-id='type-id-617' size-in-bits='64' id='type-id-618'/>
    <pointer-type-def type-id='type-id-619' size-in-bits='64' id='type-id-620'/>
    <pointer-type-def type-id='type-id-621' size-in-bits='64' id='type-id-622'/>
    <pointer-type-def type-id='type-id-623' size-in-bits='64' id='type-id-624'/>
    <pointer-type-def type-id='type-id-625' size-in-bits='64' id='type-id-626'/>
    <pointer-type-def type-id='type-id-627' size-in-bits='64' id='type-id-628'/>
    <pointer-type-def type-id='type-id-629' size-in-bits='64' id='type-id-630'/>
    <pointer-type-def type-id='type-id-631' size-in-bits='64' id='type-id-632'/>
    <pointer-type-def type-id='type-id-633' size-in-bits='64' id='type-id-634'/>
    <pointer-type-def type-id='type-id-635' size-in-bits='64' id='type-id-636'/>
    <pointer-type-def type-id='type-id-637' size-in-bits='64' id='type-id-638'/>
    <pointer-type-def type-id='type-id-639' size-in-bits='64' id='type-id-640'/>
    <pointer-type-def type-id='type-id-641' size-in-bits='64' id='type-id-112'/>
    <pointer-type-def type-id='type-id-642' size-in-bits='64' id='type-id-96'/>
    <pointer-type-def type-id='type-id-643' size-in-bits='64' id='type-id-50'/>
    <pointer-type-def type-id='type-id-644' size-in-bits='64' id='type-id-73'/>
    <pointer-type-def type-id='type-id-645' size-in-bits='64' id='type-id-60'/>
    <pointer-type-def type-id='type-id-646' size-in-bits='64' id='type-id-62'/>
    <pointer-type-def type-id='type-id-647' size-in-bits='64' id='type-id-61'/>
    <pointer-type-def type-id='type-id-648' size-in-bits='64' id='type-id-59'/>
    <pointer-type-def type-id='type-id-649' size-in-bits='64' id='type-id-52'/>
    <pointer-type-def type-id='type-id-650' size-in-bits='64' id='type-id-98'/>
    <pointer-type-def type-id='type-id-651' size-in-bits='64' id='type-id-114'/>
    <pointer-type-def type-id='type-id-652' size-in-bits='64' id='type-id-220'/>
    <pointer-type-def type-id='type-id-653' size-in-bits='64' id='type-id-129'/>
    <pointer-type-def type-id='type-id-654' size-in-bits='64' id='type-id-211'/>
    <pointer-type-def type-id='type-id-655' size-in-bits='64' id='type-id-70'/>
    <pointer-type-def type-id='type-id-656' size-in-bits='64' id='type-id-69'/>
    <pointer-type-def type-id='type-id-657' size-in-bits='64' id='type-id-127'/>
    <pointer-type-def type-id='type-id-658' size-in-bits='64' id='type-id-128'/>
    <pointer-type-def type-id='type-id-659' size-in-bits='64' id='type-id-121'/>
    <pointer-type-def type-id='type-id-660' size-in-bits='64' id='type-id-122'/>
    <pointer-type-def type-id='type-id-661' size-in-bits='64' id='type-id-158'/>
    <pointer-type-def type-id='type-id-662' size-in-bits='64' id='type-id-133'/>
    <pointer-type-def type-id='type-id-663' size-in-bits='64' id='type-id-187'/>
    <pointer-type-def type-id='type-id-664' size-in-bits='64' id='type-id-212'/>
    <pointer-type-def type-id='type-id-665' size-in-bits='64' id='type-id-71'/>
    <pointer-type-def type-id='type-id-666' size-in-bits='64' id='type-id-74'/>
    <pointer-type-def type-id='type-id-667' size-in-bits='64' id='type-id-202'/>
    <pointer-type-def type-id='type-id-668' size-in-bits='64' id='type-id-131'/>
    <pointer-type-def type-id='type-id-669' size-in-bits='64' id='type-id-132'/>
    <pointer-type-def type-id='type-id-670' size-in-bits='64' id='type-id-164'/>
    <pointer-type-def type-id='type-id-671' size-in-bits='64' id='type-id-142'/>
    <pointer-type-def type-id='type-id-46' size-in-bits='64' id='type-id-672'/>
    <pointer-type-def type-id='type-id-673' size-in-bits='64' id='type-id-674'/>
    <pointer-type-def type-id='type-id-675' size-in-bits='64' id='type-id-676'/>
    <pointer-type-def type-id='type-id-677' size-in-bits='64' id='type-id-678'/>
    <pointer-type-def type-id='type-id-679' size-in-bits='64' id='type-id-680'/>
    <pointer-type-def type-id='type-id-681' size-in-bits='64' id='type-id-682'/>
    <pointer-type-def type-id='type-id-683' size-in-bits='64' id='type-id-684'/>
    <pointer-type-def type-id='type-id-685' size-in-bits='64' id='type-id-686'/>
    <pointer-type-def type-id='type-id-687' size-in-bits='64' id='type-id-49'/>
    <pointer-type-def type-id='type-id-688' size-in-bits='64' id='type-id-205'/>
    <pointer-type-def type-id='type-id-689' size-in-bits='64' id='type-id-51'/>
    <pointer-type-def type-id='type-id-690' size-in-bits='64' id='type-id-79'/>
    <pointer-type-def type-id='type-id-691' size-in-bits='64' id='type-id-150'/>
    <pointer-type-def type-id='type-id-692' size-in-bits='64' id='type-id-153'/>
    <pointer-type-def type-id='type-id-693' size-in-bits='64' id='type-id-154'/>
    <pointer-type-def type-id='type-id-694' size-in-bits='64' id='type-id-106'/>
    <pointer-type-def type-id='type-id-695' size-in-bits='64' id='type-id-81'/>
    <pointer-type-def type-id='type-id-696' size-in-bits='64' id='type-id-123'/>
    <pointer-type-def type-id='type-id-697' size-in-bits='64' id='type-id-166'/>
    <pointer-type-def type-id='type-id-698' size-in-bits='64' id='type-id-130'/>
    <pointer-type-def type-id='type-id-699' size-in-bits='64' id='type-id-48'/>
    <pointer-type-def type-id='type-id-700' size-in-bits='64' id='type-id-701'/>
    <pointer-type-def type-id='type-id-702' size-in-bits='64' id='type-id-107'/>
    <pointer-type-def type-id='type-id-48' size-in-bits='64' id='type-id-703'/>
    <class-decl name='tenon_bindings' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-234'/>
    <class-decl name='tenon_device_buffer' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-244'/>
    <class-decl name='tenon_model' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-271'/>
    <class-decl name='tenon_runtime' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-296'/>
    <class-decl name='tenon_session' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-300'/>
    <class-decl name='tenon_trainer' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-312'/>
    <type-decl name='void' id='type-id-699'/>
    <var-decl name='type_tenon_allocator' type-id='type-id-483' mangled-name='type_tenon_allocator' visibility='default' elf-symbol-id='type_tenon_allocator'/>
    <var-decl name='type_tenon_attribute' type-id='type-id-484' mangled-name='type_tenon_attribute' visibility='default' elf-symbol-id='type_tenon_attribute'/>
    <var-decl name='type_tenon_attribute_kind' type-id='type-id-485' mangled-name='type_tenon_attribute_kind' visibility='default' elf-symbol-id='type_tenon_attribute_kind'/>
    <var-decl name='type_tenon_backend' type-id='type-id-486' mangled-name='type_tenon_backend' visibility='default' elf-symbol-id='type_tenon_backend'/>
    <var-decl name='type_tenon_batch' type-id='type-id-487' mangled-name='type_tenon_batch' visibility='default' elf-symbol-id='type_tenon_batch'/>
    <var-decl name='type_tenon_block_args' type-id='type-id-490' mangled-name='type_tenon_block_args' visibility='default' elf-symbol-id='type_tenon_block_args'/>
    <var-decl name='type_tenon_buffer' type-id='type-id-491' mangled-name='type_tenon_buffer' visibility='default' elf-symbol-id='type_tenon_buffer'/>
    <var-decl name='type_tenon_builder' type-id='type-id-492' mangled-name='type_tenon_builder' visibility='default' elf-symbol-id='type_tenon_builder'/>
    <var-decl name='type_tenon_channel_order' type-id='type-id-493' mangled-name='type_tenon_channel_order' visibility='default' elf-symbol-id='type_tenon_channel_order'/>
    <var-decl name='type_tenon_checked_output' type-id='type-id-494' mangled-name='type_tenon_checked_output' visibility='default' elf-symbol-id='type_tenon_checked_output'/>
    <var-decl name='type_tenon_checker' type-id='type-id-495' mangled-name='type_tenon_checker' visibility='default' elf-symbol-id='type_tenon_checker'/>
    <var-decl name='type_tenon_completion' type-id='type-id-496' mangled-name='type_tenon_completion' visibility='default' elf-symbol-id='type_tenon_completion'/>
    <var-decl name='type_tenon_context_args' type-id='type-id-497' mangled-name='type_tenon_context_args' visibility='default' elf-symbol-id='type_tenon_context_args'/>
    <var-decl name='type_tenon_copy_args' type-id='type-id-498' mangled-name='type_tenon_copy_args' visibility='default' elf-symbol-id='type_tenon_copy_args'/>
    <var-decl name='type_tenon_device_buffer_args' type-id='type-id-500' mangled-name='type_tenon_device_buffer_args' visibility='default' elf-symbol-id='type_tenon_device_buffer_args'/>
    <var-decl name='type_tenon_device_port' type-id='type-id-501' mangled-name='type_tenon_device_port' visibility='default' elf-symbol-id='type_tenon_device_port'/>
    <var-decl name='type_tenon_device_tensor' type-id='type-id-502' mangled-name='type_tenon_device_tensor' visibility='default' elf-symbol-id='type_tenon_device_tensor'/>
    <var-decl name='type_tenon_element' type-id='type-id-503' mangled-name='type_tenon_element' visibility='default' elf-symbol-id='type_tenon_element'/>
    <var-decl name='type_tenon_event' type-id='type-id-504' mangled-name='type_tenon_event' visibility='default' elf-symbol-id='type_tenon_event'/>
    <var-decl name='type_tenon_event_kind' type-id='type-id-505' mangled-name='type_tenon_event_kind' visibility='default' elf-symbol-id='type_tenon_event_kind'/>
    <var-decl name='type_tenon_export_args' type-id='type-id-506' mangled-name='type_tenon_export_args' visibility='default' elf-symbol-id='type_tenon_export_args'/>
    <var-decl name='type_tenon_exporter' type-id='type-id-507' mangled-name='type_tenon_exporter' visibility='default' elf-symbol-id='type_tenon_exporter'/>
    <var-decl name='type_tenon_feed' type-id='type-id-508' mangled-name='type_tenon_feed' visibility='default' elf-symbol-id='type_tenon_feed'/>
    <var-decl name='type_tenon_file' type-id='type-id-509' mangled-name='type_tenon_file' visibility='default' elf-symbol-id='type_tenon_file'/>
    <var-decl name='type_tenon_footprint' type-id='type-id-510' mangled-name='type_tenon_footprint' visibility='default' elf-symbol-id='type_tenon_footprint'/>
    <var-decl name='type_tenon_group' type-id='type-id-511' mangled-name='type_tenon_group' visibility='default' elf-symbol-id='type_tenon_group'/>
    <var-decl name='type_tenon_host' type-id='type-id-512' mangled-name='type_tenon_host' visibility='default' elf-symbol-id='type_tenon_host'/>
    <var-decl name='type_tenon_host_tensor' type-id='type-id-513' mangled-name='type_tenon_host_tensor' visibility='default' elf-symbol-id='type_tenon_host_tensor'/>
    <var-decl name='type_tenon_import_args' type-id='type-id-514' mangled-name='type_tenon_import_args' visibility='default' elf-symbol-id='type_tenon_import_args'/>
    <var-decl name='type_tenon_importer' type-id='type-id-515' mangled-name='type_tenon_importer' visibility='default' elf-symbol-id='type_tenon_importer'/>
    <var-decl name='type_tenon_input_shape' type-id='type-id-516' mangled-name='type_tenon_input_shape' visibility='default' elf-symbol-id='type_tenon_input_shape'/>
    <var-decl name='type_tenon_instance_args' type-id='type-id-517' mangled-name='type_tenon_instance_args' visibility='default' elf-symbol-id='type_tenon_instance_args'/>
    <var-decl name='type_tenon_kernel_args' type-id='type-id-518' mangled-name='type_tenon_kernel_args' visibility='default' elf-symbol-id='type_tenon_kernel_args'/>
    <var-decl name='type_tenon_kernel_generator' type-id='type-id-519' mangled-name='type_tenon_kernel_generator' visibility='default' elf-symbol-id='type_tenon_kernel_generator'/>
    <var-decl name='type_tenon_layout' type-id='type-id-520' mangled-name='type_tenon_layout' visibility='default' elf-symbol-id='type_tenon_layout'/>
    <var-decl name='type_tenon_lifetime' type-id='type-id-521' mangled-name='type_tenon_lifetime' visibility='default' elf-symbol-id='type_tenon_lifetime'/>
    <var-decl name='type_tenon_limits' type-id='type-id-522' mangled-name='type_tenon_limits' visibility='default' elf-symbol-id='type_tenon_limits'/>
    <var-decl name='type_tenon_linked_plugin' type-id='type-id-523' mangled-name='type_tenon_linked_plugin' visibility='default' elf-symbol-id='type_tenon_linked_plugin'/>
    <var-decl name='type_tenon_load_options' type-id='type-id-524' mangled-name='type_tenon_load_options' visibility='default' elf-symbol-id='type_tenon_load_options'/>
    <var-decl name='type_tenon_log_level' type-id='type-id-525' mangled-name='type_tenon_log_level' visibility='default' elf-symbol-id='type_tenon_log_level'/>
    <var-decl name='type_tenon_measure_args' type-id='type-id-526' mangled-name='type_tenon_measure_args' visibility='default' elf-symbol-id='type_tenon_measure_args'/>
    <var-decl name='type_tenon_metrics' type-id='type-id-527' mangled-name='type_tenon_metrics' visibility='default' elf-symbol-id='type_tenon_metrics'/>
    <var-decl name='type_tenon_new_file' type-id='type-id-530' mangled-name='type_tenon_new_file' visibility='default' elf-symbol-id='type_tenon_new_file'/>
    <var-decl name='type_tenon_new_node' type-id='type-id-531' mangled-name='type_tenon_new_node' visibility='default' elf-symbol-id='type_tenon_new_node'/>
    <var-decl name='type_tenon_new_value' type-id='type-id-532' mangled-name='type_tenon_new_value' visibility='default' elf-symbol-id='type_tenon_new_value'/>
    <var-decl name='type_tenon_node' type-id='type-id-533' mangled-name='type_tenon_node' visibility='default' elf-symbol-id='type_tenon_node'/>
    <var-decl name='type_tenon_observer' type-id='type-id-534' mangled-name='type_tenon_observer' visibility='default' elf-symbol-id='type_tenon_observer'/>
    <var-decl name='type_tenon_offer' type-id='type-id-535' mangled-name='type_tenon_offer' visibility='default' elf-symbol-id='type_tenon_offer'/>
    <var-decl name='type_tenon_operand_needs' type-id='type-id-536' mangled-name='type_tenon_operand_needs' visibility='default' elf-symbol-id='type_tenon_operand_needs'/>
    <var-decl name='type_tenon_operand_query' type-id='type-id-537' mangled-name='type_tenon_operand_query' visibility='default' elf-symbol-id='type_tenon_operand_query'/>
    <var-decl name='type_tenon_operator' type-id='type-id-538' mangled-name='type_tenon_operator' visibility='default' elf-symbol-id='type_tenon_operator'/>
    <var-decl name='type_tenon_operators' type-id='type-id-539' mangled-name='type_tenon_operators' visibility='default' elf-symbol-id='type_tenon_operators'/>
    <var-decl name='type_tenon_optimizer_setting' type-id='type-id-540' mangled-name='type_tenon_optimizer_setting' visibility='default' elf-symbol-id='type_tenon_optimizer_setting'/>
    <var-decl name='type_tenon_option' type-id='type-id-541' mangled-name='type_tenon_option' visibility='default' elf-symbol-id='type_tenon_option'/>
    <var-decl name='type_tenon_pack_args' type-id='type-id-542' mangled-name='type_tenon_pack_args' visibility='default' elf-symbol-id='type_tenon_pack_args'/>
    <var-decl name='type_tenon_parallel_for_args' type-id='type-id-543' mangled-name='type_tenon_parallel_for_args' visibility='default' elf-symbol-id='type_tenon_parallel_for_args'/>
    <var-decl name='type_tenon_parameter_args' type-id='type-id-544' mangled-name='type_tenon_parameter_args' visibility='default' elf-symbol-id='type_tenon_parameter_args'/>
    <var-decl name='type_tenon_parameter_part' type-id='type-id-545' mangled-name='type_tenon_parameter_part' visibility='default' elf-symbol-id='type_tenon_parameter_part'/>
    <var-decl name='type_tenon_placement_rule' type-id='type-id-546' mangled-name='type_tenon_placement_rule' visibility='default' elf-symbol-id='type_tenon_placement_rule'/>
    <var-decl name='type_tenon_plugin' type-id='type-id-547' mangled-name='type_tenon_plugin' visibility='default' elf-symbol-id='type_tenon_plugin'/>
    <var-decl name='type_tenon_plugin_option' type-id='type-id-548' mangled-name='type_tenon_plugin_option' visibility='default' elf-symbol-id='type_tenon_plugin_option'/>
    <var-decl name='type_tenon_plugin_pin' type-id='type-id-549' mangled-name='type_tenon_plugin_pin' visibility='default' elf-symbol-id='type_tenon_plugin_pin'/>
    <var-decl name='type_tenon_profile_options' type-id='type-id-550' mangled-name='type_tenon_profile_options' visibility='default' elf-symbol-id='type_tenon_profile_options'/>
    <var-decl name='type_tenon_progress' type-id='type-id-551' mangled-name='type_tenon_progress' visibility='default' elf-symbol-id='type_tenon_progress'/>
    <var-decl name='type_tenon_quantization' type-id='type-id-552' mangled-name='type_tenon_quantization' visibility='default' elf-symbol-id='type_tenon_quantization'/>
    <var-decl name='type_tenon_run_args' type-id='type-id-553' mangled-name='type_tenon_run_args' visibility='default' elf-symbol-id='type_tenon_run_args'/>
    <var-decl name='type_tenon_runtime_options' type-id='type-id-556' mangled-name='type_tenon_runtime_options' visibility='default' elf-symbol-id='type_tenon_runtime_options'/>
    <var-decl name='type_tenon_scratch_args' type-id='type-id-557' mangled-name='type_tenon_scratch_args' visibility='default' elf-symbol-id='type_tenon_scratch_args'/>
    <var-decl name='type_tenon_session_options' type-id='type-id-560' mangled-name='type_tenon_session_options' visibility='default' elf-symbol-id='type_tenon_session_options'/>
    <var-decl name='type_tenon_shape_args' type-id='type-id-561' mangled-name='type_tenon_shape_args' visibility='default' elf-symbol-id='type_tenon_shape_args'/>
    <var-decl name='type_tenon_shape_support' type-id='type-id-562' mangled-name='type_tenon_shape_support' visibility='default' elf-symbol-id='type_tenon_shape_support'/>
    <var-decl name='type_tenon_signature' type-id='type-id-563' mangled-name='type_tenon_signature' visibility='default' elf-symbol-id='type_tenon_signature'/>
    <var-decl name='type_tenon_sink' type-id='type-id-564' mangled-name='type_tenon_sink' visibility='default' elf-symbol-id='type_tenon_sink'/>
    <var-decl name='type_tenon_size_args' type-id='type-id-565' mangled-name='type_tenon_size_args' visibility='default' elf-symbol-id='type_tenon_size_args'/>
    <var-decl name='type_tenon_space' type-id='type-id-566' mangled-name='type_tenon_space' visibility='default' elf-symbol-id='type_tenon_space'/>
    <var-decl name='type_tenon_space_info' type-id='type-id-567' mangled-name='type_tenon_space_info' visibility='default' elf-symbol-id='type_tenon_space_info'/>
    <var-decl name='type_tenon_status' type-id='type-id-568' mangled-name='type_tenon_status' visibility='default' elf-symbol-id='type_tenon_status'/>
    <var-decl name='type_tenon_tensor' type-id='type-id-569' mangled-name='type_tenon_tensor' visibility='default' elf-symbol-id='type_tenon_tensor'/>
    <var-decl name='type_tenon_tensor_builder' type-id='type-id-570' mangled-name='type_tenon_tensor_builder' visibility='default' elf-symbol-id='type_tenon_tensor_builder'/>
    <var-decl name='type_tenon_tensor_type' type-id='type-id-571' mangled-name='type_tenon_tensor_type' visibility='default' elf-symbol-id='type_tenon_tensor_type'/>
    <var-decl name='type_tenon_trainer_options' type-id='type-id-574' mangled-name='type_tenon_trainer_options' visibility='default' elf-symbol-id='type_tenon_trainer_options'/>
    <var-decl name='type_tenon_training_defaults' type-id='type-id-575' mangled-name='type_tenon_training_defaults' visibility='default' elf-symbol-id='type_tenon_training_defaults'/>
    <var-decl name='type_tenon_value' type-id='type-id-576' mangled-name='type_tenon_value' visibility='default' elf-symbol-id='type_tenon_value'/>
    <var-decl name='type_tenon_value_id' type-id='type-id-577' mangled-name='type_tenon_value_id' visibility='default' elf-symbol-id='type_tenon_value_id'/>
    <var-decl name='function_tenon_plugin_entry' type-id='type-id-136' mangled-name='function_tenon_plugin_entry' visibility='default' elf-symbol-id='function_tenon_plugin_entry'/>
    <var-decl name='function_tenon_version' type-id='type-id-319' mangled-name='function_tenon_version' visibility='default' elf-symbol-id='function_tenon_version'/>
    <var-decl name='function_tenon_get_extension' type-id='type-id-701' mangled-name='function_tenon_get_extension' visibility='default' elf-symbol-id='function_tenon_get_extension'/>
    <var-decl name='function_tenon_runtime_create' type-id='type-id-586' mangled-name='function_tenon_runtime_create' visibility='default' elf-symbol-id='function_tenon_runtime_create'/>
    <var-decl name='function_tenon_runtime_release' type-id='type-id-682' mangled-name='function_tenon_runtime_release' visibility='default' elf-symbol-id='function_tenon_runtime_release'/>
    <var-decl name='function_tenon_runtime_describe_plugins' type-id='type-id-618' mangled-name='function_tenon_runtime_describe_plugins' visibility='default' elf-symbol-id='function_tenon_runtime_describe_plugins'/>
    <var-decl name='function_tenon_runtime_load_plugin' type-id='type-id-612' mangled-name='function_tenon_runtime_load_plugin' visibility='default' elf-symbol-id='function_tenon_runtime_load_plugin'/>
    <var-decl name='function_tenon_model_load' type-id='type-id-610' mangled-name='function_tenon_model_load' visibility='default' elf-symbol-id='function_tenon_model_load'/>
    <var-decl name='function_tenon_model_load_memory' type-id='type-id-620' mangled-name='function_tenon_model_load_memory' visibility='default' elf-symbol-id='function_tenon_model_load_memory'/>
    <var-decl name='function_tenon_builder_create' type-id='type-id-580' mangled-name='function_tenon_builder_create' visibility='default' elf-symbol-id='function_tenon_builder_create'/>
    <var-decl name='function_tenon_builder_release' type-id='type-id-674' mangled-name='function_tenon_builder_release' visibility='default' elf-symbol-id='function_tenon_builder_release'/>
    <var-decl name='function_tenon_model_create' type-id='type-id-614' mangled-name='function_tenon_model_create' visibility='default' elf-symbol-id='function_tenon_model_create'/>
    <var-decl name='function_tenon_model_release' type-id='type-id-680' mangled-name='function_tenon_model_release' visibility='default' elf-symbol-id='function_tenon_model_release'/>
    <var-decl name='function_tenon_model_signature' type-id='type-id-456' mangled-name='function_tenon_model_signature' visibility='default' elf-symbol-id='function_tenon_model_signature'/>
    <var-decl name='function_tenon_session_create' type-id='type-id-606' mangled-name='function_tenon_session_create' visibility='default' elf-symbol-id='function_tenon_session_create'/>
    <var-decl name='function_tenon_session_release' type-id='type-id-684' mangled-name='function_tenon_session_release' visibility='default' elf-symbol-id='function_tenon_session_release'/>
    <var-decl name='function_tenon_session_signature' type-id='type-id-458' mangled-name='function_tenon_session_signature' visibility='default' elf-symbol-id='function_tenon_session_signature'/>
    <var-decl name='function_tenon_session_reset' type-id='type-id-684' mangled-name='function_tenon_session_reset' visibility='default' elf-symbol-id='function_tenon_session_reset'/>
    <var-decl name='function_tenon_bindings_create' type-id='type-id-622' mangled-name='function_tenon_bindings_create' visibility='default' elf-symbol-id='function_tenon_bindings_create'/>
    <var-decl name='function_tenon_bindings_release' type-id='type-id-676' mangled-name='function_tenon_bindings_release' visibility='default' elf-symbol-id='function_tenon_bindings_release'/>
    <var-decl name='function_tenon_bindings_set_input' type-id='type-id-602' mangled-name='function_tenon_bindings_set_input' visibility='default' elf-symbol-id='function_tenon_bindings_set_input'/>
    <var-decl name='function_tenon_bindings_set_output' type-id='type-id-602' mangled-name='function_tenon_bindings_set_output' visibility='default' elf-symbol-id='function_tenon_bindings_set_output'/>
    <var-decl name='function_tenon_device_buffer_create' type-id='type-id-616' mangled-name='function_tenon_device_buffer_create' visibility='default' elf-symbol-id='function_tenon_device_buffer_create'/>
    <var-decl name='function_tenon_device_buffer_release' type-id='type-id-678' mangled-name='function_tenon_device_buffer_release' visibility='default' elf-symbol-id='function_tenon_device_buffer_release'/>
    <var-decl name='function_tenon_device_buffer_write' type-id='type-id-604' mangled-name='function_tenon_device_buffer_write' visibility='default' elf-symbol-id='function_tenon_device_buffer_write'/>
    <var-decl name='function_tenon_device_buffer_read' type-id='type-id-604' mangled-name='function_tenon_device_buffer_read' visibility='default' elf-symbol-id='function_tenon_device_buffer_read'/>
    <var-decl name='function_tenon_bindings_set_device_input' type-id='type-id-598' mangled-name='function_tenon_bindings_set_device_input' visibility='default' elf-symbol-id='function_tenon_bindings_set_device_input'/>
    <var-decl name='function_tenon_bindings_set_device_output' type-id='type-id-598' mangled-name='function_tenon_bindings_set_device_output' visibility='default' elf-symbol-id='function_tenon_bindings_set_device_output'/>
    <var-decl name='function_tenon_bindings_get_output' type-id='type-id-600' mangled-name='function_tenon_bindings_get_output' visibility='default' elf-symbol-id='function_tenon_bindings_get_output'/>
    <var-decl name='function_tenon_run' type-id='type-id-594' mangled-name='function_tenon_run' visibility='default' elf-symbol-id='function_tenon_run'/>
    <var-decl name='function_tenon_run_async' type-id='type-id-588' mangled-name='function_tenon_run_async' visibility='default' elf-symbol-id='function_tenon_run_async'/>
    <var-decl name='function_tenon_wait' type-id='type-id-594' mangled-name='function_tenon_wait' visibility='default' elf-symbol-id='function_tenon_wait'/>
    <var-decl name='function_tenon_cancel' type-id='type-id-676' mangled-name='function_tenon_cancel' visibility='default' elf-symbol-id='function_tenon_cancel'/>
    <var-decl name='function_tenon_bindings_set_observer' type-id='type-id-590' mangled-name='function_tenon_bindings_set_observer' visibility='default' elf-symbol-id='function_tenon_bindings_set_observer'/>
    <var-decl name='function_tenon_profile' type-id='type-id-592' mangled-name='function_tenon_profile' visibility='default' elf-symbol-id='function_tenon_profile'/>
    <var-decl name='function_tenon_explain' type-id='type-id-596' mangled-name='function_tenon_explain' visibility='default' elf-symbol-id='function_tenon_explain'/>
    <var-decl name='function_tenon_model_training_defaults' type-id='type-id-584' mangled-name='function_tenon_model_training_defaults' visibility='default' elf-symbol-id='function_tenon_model_training_defaults'/>
    <var-decl name='function_tenon_trainer_create' type-id='type-id-608' mangled-name='function_tenon_trainer_create' visibility='default' elf-symbol-id='function_tenon_trainer_create'/>
    <var-decl name='function_tenon_trainer_release' type-id='type-id-686' mangled-name='function_tenon_trainer_release' visibility='default' elf-symbol-id='function_tenon_trainer_release'/>
    <var-decl name='function_tenon_trainer_signature' type-id='type-id-460' mangled-name='function_tenon_trainer_signature' visibility='default' elf-symbol-id='function_tenon_trainer_signature'/>
    <var-decl name='function_tenon_trainer_step' type-id='type-id-632' mangled-name='function_tenon_trainer_step' visibility='default' elf-symbol-id='function_tenon_trainer_step'/>
    <var-decl name='function_tenon_trainer_evaluate' type-id='type-id-632' mangled-name='function_tenon_trainer_evaluate' visibility='default' elf-symbol-id='function_tenon_trainer_evaluate'/>
    <var-decl name='function_tenon_trainer_compute_gradients' type-id='type-id-632' mangled-name='function_tenon_trainer_compute_gradients' visibility='default' elf-symbol-id='function_tenon_trainer_compute_gradients'/>
    <var-decl name='function_tenon_trainer_apply_gradients' type-id='type-id-638' mangled-name='function_tenon_trainer_apply_gradients' visibility='default' elf-symbol-id='function_tenon_trainer_apply_gradients'/>
    <var-decl name='function_tenon_trainer_set_learning_rate' type-id='type-id-640' mangled-name='function_tenon_trainer_set_learning_rate' visibility='default' elf-symbol-id='function_tenon_trainer_set_learning_rate'/>
    <var-decl name='function_tenon_trainer_read' type-id='type-id-636' mangled-name='function_tenon_trainer_read' visibility='default' elf-symbol-id='function_tenon_trainer_read'/>
    <var-decl name='function_tenon_trainer_write' type-id='type-id-636' mangled-name='function_tenon_trainer_write' visibility='default' elf-symbol-id='function_tenon_trainer_write'/>
    <var-decl name='function_tenon_trainer_set_observer' type-id='type-id-634' mangled-name='function_tenon_trainer_set_observer' visibility='default' elf-symbol-id='function_tenon_trainer_set_observer'/>
    <var-decl name='function_tenon_trainer_explain' type-id='type-id-630' mangled-name='function_tenon_trainer_explain' visibility='default' elf-symbol-id='function_tenon_trainer_explain'/>
    <var-decl name='function_tenon_trainer_save' type-id='type-id-626' mangled-name='function_tenon_trainer_save' visibility='default' elf-symbol-id='function_tenon_trainer_save'/>
    <var-decl name='function_tenon_trainer_load' type-id='type-id-624' mangled-name='function_tenon_trainer_load' visibility='default' elf-symbol-id='function_tenon_trainer_load'/>
    <var-decl name='function_tenon_trainer_export' type-id='type-id-628' mangled-name='function_tenon_trainer_export' visibility='default' elf-symbol-id='function_tenon_trainer_export'/>
    <var-decl name='constant_TENON_OPERAND_UNUSED_AT_RUN' type-id='type-id-27' mangled-name='constant_TENON_OPERAND_UNUSED_AT_RUN' visibility='default' elf-symbol-id='constant_TENON_OPERAND_UNUSED_AT_RUN'/>
    <var-decl name='constant_TENON_OPERAND_ACCEPTS_STRIDES' type-id='type-id-29' mangled-name='constant_TENON_OPERAND_ACCEPTS_STRIDES' visibility='default' elf-symbol-id='constant_TENON_OPERAND_ACCEPTS_STRIDES'/>
    <var-decl name='constant_TENON_OPERAND_MAY_OVERWRITE_INPUT' type-id='type-id-33' mangled-name='constant_TENON_OPERAND_MAY_OVERWRITE_INPUT' visibility='default' elf-symbol-id='constant_TENON_OPERAND_MAY_OVERWRITE_INPUT'/>
    <var-decl name='constant_TENON_LIFETIME_FORWARD' type-id='type-id-25' mangled-name='constant_TENON_LIFETIME_FORWARD' visibility='default' elf-symbol-id='constant_TENON_LIFETIME_FORWARD'/>
    <var-decl name='constant_TENON_LIFETIME_BACKWARD' type-id='type-id-27' mangled-name='constant_TENON_LIFETIME_BACKWARD' visibility='default' elf-symbol-id='constant_TENON_LIFETIME_BACKWARD'/>
    <var-decl name='constant_TENON_LIFETIME_FORWARD_TO_BACKWARD' type-id='type-id-29' mangled-name='constant_TENON_LIFETIME_FORWARD_TO_BACKWARD' visibility='default' elf-symbol-id='constant_TENON_LIFETIME_FORWARD_TO_BACKWARD'/>
    <var-decl name='constant_TENON_SHAPES_FIXED' type-id='type-id-25' mangled-name='constant_TENON_SHAPES_FIXED' visibility='default' elf-symbol-id='constant_TENON_SHAPES_FIXED'/>
    <var-decl name='constant_TENON_SHAPES_OPEN' type-id='type-id-27' mangled-name='constant_TENON_SHAPES_OPEN' visibility='default' elf-symbol-id='constant_TENON_SHAPES_OPEN'/>
    <var-decl name='constant_TENON_SHAPES_SIZED_AT_RUN' type-id='type-id-29' mangled-name='constant_TENON_SHAPES_SIZED_AT_RUN' visibility='default' elf-symbol-id='constant_TENON_SHAPES_SIZED_AT_RUN'/>
    <var-decl name='constant_TENON_CHANNELS_AS_IN_MODEL' type-id='type-id-25' mangled-name='constant_TENON_CHANNELS_AS_IN_MODEL' visibility='default' elf-symbol-id='constant_TENON_CHANNELS_AS_IN_MODEL'/>
    <var-decl name='constant_TENON_CHANNELS_FIRST' type-id='type-id-27' mangled-name='constant_TENON_CHANNELS_FIRST' visibility='default' elf-symbol-id='constant_TENON_CHANNELS_FIRST'/>
    <var-decl name='constant_TENON_CHANNELS_LAST' type-id='type-id-29' mangled-name='constant_TENON_CHANNELS_LAST' visibility='default' elf-symbol-id='constant_TENON_CHANNELS_LAST'/>
    <var-decl name='constant_TENON_GENERATOR_CONCURRENT' type-id='type-id-27' mangled-name='constant_TENON_GENERATOR_CONCURRENT' visibility='default' elf-symbol-id='constant_TENON_GENERATOR_CONCURRENT'/>
    <var-decl name='constant_TENON_GENERATOR_REGIONS' type-id='type-id-29' mangled-name='constant_TENON_GENERATOR_REGIONS' visibility='default' elf-symbol-id='constant_TENON_GENERATOR_REGIONS'/>
    <var-decl name='constant_TENON_ONNX_OP_VERSION' type-id='type-id-23' mangled-name='constant_TENON_ONNX_OP_VERSION' visibility='default' elf-symbol-id='constant_TENON_ONNX_OP_VERSION'/>
    <var-decl name='constant_TENON_TENON_OP_VERSION' type-id='type-id-27' mangled-name='constant_TENON_TENON_OP_VERSION' visibility='default' elf-symbol-id='constant_TENON_TENON_OP_VERSION'/>
    <var-decl name='constant_TENON_ATTRIBUTE_INT' type-id='type-id-27' mangled-name='constant_TENON_ATTRIBUTE_INT' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_INT'/>
    <var-decl name='constant_TENON_ATTRIBUTE_FLOAT' type-id='type-id-29' mangled-name='constant_TENON_ATTRIBUTE_FLOAT' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_FLOAT'/>
    <var-decl name='constant_TENON_ATTRIBUTE_STRING' type-id='type-id-31' mangled-name='constant_TENON_ATTRIBUTE_STRING' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_STRING'/>
    <var-decl name='constant_TENON_ATTRIBUTE_INTS' type-id='type-id-33' mangled-name='constant_TENON_ATTRIBUTE_INTS' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_INTS'/>
    <var-decl name='constant_TENON_ATTRIBUTE_FLOATS' type-id='type-id-35' mangled-name='constant_TENON_ATTRIBUTE_FLOATS' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_FLOATS'/>
    <var-decl name='constant_TENON_ATTRIBUTE_STRINGS' type-id='type-id-37' mangled-name='constant_TENON_ATTRIBUTE_STRINGS' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_STRINGS'/>
    <var-decl name='constant_TENON_ATTRIBUTE_TENSOR' type-id='type-id-39' mangled-name='constant_TENON_ATTRIBUTE_TENSOR' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_TENSOR'/>
    <var-decl name='constant_TENON_ATTRIBUTE_GRAPH' type-id='type-id-2' mangled-name='constant_TENON_ATTRIBUTE_GRAPH' visibility='default' elf-symbol-id='constant_TENON_ATTRIBUTE_GRAPH'/>
    <var-decl name='constant_TENON_VALUE_CONSTANT' type-id='type-id-27' mangled-name='constant_TENON_VALUE_CONSTANT' visibility='default' elf-symbol-id='constant_TENON_VALUE_CONSTANT'/>
    <var-decl name='constant_TENON_VALUE_GRAPH_OUTPUT' type-id='type-id-29' mangled-name='constant_TENON_VALUE_GRAPH_OUTPUT' visibility='default' elf-symbol-id='constant_TENON_VALUE_GRAPH_OUTPUT'/>
    <var-decl name='constant_TENON_VALUE_HAS_DEFAULT' type-id='type-id-33' mangled-name='constant_TENON_VALUE_HAS_DEFAULT' visibility='default' elf-symbol-id='constant_TENON_VALUE_HAS_DEFAULT'/>
    <var-decl name='constant_TENON_VALUE_FED' type-id='type-id-2' mangled-name='constant_TENON_VALUE_FED' visibility='default' elf-symbol-id='constant_TENON_VALUE_FED'/>
    <var-decl name='constant_TENON_SPACE_HOST' type-id='type-id-25' mangled-name='constant_TENON_SPACE_HOST' visibility='default' elf-symbol-id='constant_TENON_SPACE_HOST'/>
    <var-decl name='constant_TENON_LAYOUT_DENSE' type-id='type-id-25' mangled-name='constant_TENON_LAYOUT_DENSE' visibility='default' elf-symbol-id='constant_TENON_LAYOUT_DENSE'/>
    <var-decl name='constant_TENON_SPACE_WHOLE_BLOCKS' type-id='type-id-27' mangled-name='constant_TENON_SPACE_WHOLE_BLOCKS' visibility='default' elf-symbol-id='constant_TENON_SPACE_WHOLE_BLOCKS'/>
    <var-decl name='constant_TENON_SPACE_SHARED_BLOCKS' type-id='type-id-29' mangled-name='constant_TENON_SPACE_SHARED_BLOCKS' visibility='default' elf-symbol-id='constant_TENON_SPACE_SHARED_BLOCKS'/>
    <var-decl name='constant_TENON_OPERATOR_SIZED_AT_RUN' type-id='type-id-27' mangled-name='constant_TENON_OPERATOR_SIZED_AT_RUN' visibility='default' elf-symbol-id='constant_TENON_OPERATOR_SIZED_AT_RUN'/>
    <var-decl name='constant_TENON_EVENT_KERNEL' type-id='type-id-25' mangled-name='constant_TENON_EVENT_KERNEL' visibility='default' elf-symbol-id='constant_TENON_EVENT_KERNEL'/>
    <var-decl name='constant_TENON_EVENT_TRANSFER' type-id='type-id-27' mangled-name='constant_TENON_EVENT_TRANSFER' visibility='default' elf-symbol-id='constant_TENON_EVENT_TRANSFER'/>
    <var-decl name='constant_TENON_PARAMETER_VALUE' type-id='type-id-25' mangled-name='constant_TENON_PARAMETER_VALUE' visibility='default' elf-symbol-id='constant_TENON_PARAMETER_VALUE'/>
    <var-decl name='constant_TENON_PARAMETER_GRADIENT' type-id='type-id-27' mangled-name='constant_TENON_PARAMETER_GRADIENT' visibility='default' elf-symbol-id='constant_TENON_PARAMETER_GRADIENT'/>
    <var-decl name='constant_TENON_OK' type-id='type-id-25' mangled-name='constant_TENON_OK' visibility='default' elf-symbol-id='constant_TENON_OK'/>
    <var-decl name='constant_TENON_UNSUPPORTED' type-id='type-id-27' mangled-name='constant_TENON_UNSUPPORTED' visibility='default' elf-symbol-id='constant_TENON_UNSUPPORTED'/>
    <var-decl name='constant_TENON_INVALID' type-id='type-id-29' mangled-name='constant_TENON_INVALID' visibility='default' elf-symbol-id='constant_TENON_INVALID'/>
    <var-decl name='constant_TENON_NOT_FOUND' type-id='type-id-31' mangled-name='constant_TENON_NOT_FOUND' visibility='default' elf-symbol-id='constant_TENON_NOT_FOUND'/>
    <var-decl name='constant_TENON_OUT_OF_MEMORY' type-id='type-id-33' mangled-name='constant_TENON_OUT_OF_MEMORY' visibility='default' elf-symbol-id='constant_TENON_OUT_OF_MEMORY'/>
    <var-decl name='constant_TENON_CANCELLED' type-id='type-id-35' mangled-name='constant_TENON_CANCELLED' visibility='default' elf-symbol-id='constant_TENON_CANCELLED'/>
    <var-decl name='constant_TENON_DEVICE_LOST' type-id='type-id-37' mangled-name='constant_TENON_DEVICE_LOST' visibility='default' elf-symbol-id='constant_TENON_DEVICE_LOST'/>
    <var-decl name='constant_TENON_FAILED' type-id='type-id-39' mangled-name='constant_TENON_FAILED' visibility='default' elf-symbol-id='constant_TENON_FAILED'/>
    <var-decl name='constant_TENON_LOG_DEBUG' type-id='type-id-25' mangled-name='constant_TENON_LOG_DEBUG' visibility='default' elf-symbol-id='constant_TENON_LOG_DEBUG'/>
    <var-decl name='constant_TENON_LOG_INFO' type-id='type-id-27' mangled-name='constant_TENON_LOG_INFO' visibility='default' elf-symbol-id='constant_TENON_LOG_INFO'/>
    <var-decl name='constant_TENON_LOG_WARNING' type-id='type-id-29' mangled-name='constant_TENON_LOG_WARNING' visibility='default' elf-symbol-id='constant_TENON_LOG_WARNING'/>
    <var-decl name='constant_TENON_LOG_ERROR' type-id='type-id-31' mangled-name='constant_TENON_LOG_ERROR' visibility='default' elf-symbol-id='constant_TENON_LOG_ERROR'/>
    <var-decl name='constant_TENON_UNDEFINED' type-id='type-id-25' mangled-name='constant_TENON_UNDEFINED' visibility='default' elf-symbol-id='constant_TENON_UNDEFINED'/>
    <var-decl name='constant_TENON_FLOAT32' type-id='type-id-27' mangled-name='constant_TENON_FLOAT32' visibility='default' elf-symbol-id='constant_TENON_FLOAT32'/>
    <var-decl name='constant_TENON_UINT8' type-id='type-id-29' mangled-name='constant_TENON_UINT8' visibility='default' elf-symbol-id='constant_TENON_UINT8'/>
    <var-decl name='constant_TENON_INT8' type-id='type-id-31' mangled-name='constant_TENON_INT8' visibility='default' elf-symbol-id='constant_TENON_INT8'/>
    <var-decl name='constant_TENON_UINT16' type-id='type-id-33' mangled-name='constant_TENON_UINT16' visibility='default' elf-symbol-id='constant_TENON_UINT16'/>
    <var-decl name='constant_TENON_INT16' type-id='type-id-35' mangled-name='constant_TENON_INT16' visibility='default' elf-symbol-id='constant_TENON_INT16'/>
    <var-decl name='constant_TENON_INT32' type-id='type-id-37' mangled-name='constant_TENON_INT32' visibility='default' elf-symbol-id='constant_TENON_INT32'/>
    <var-decl name='constant_TENON_INT64' type-id='type-id-39' mangled-name='constant_TENON_INT64' visibility='default' elf-symbol-id='constant_TENON_INT64'/>
    <var-decl name='constant_TENON_BOOL' type-id='type-id-5' mangled-name='constant_TENON_BOOL' visibility='default' elf-symbol-id='constant_TENON_BOOL'/>
    <var-decl name='constant_TENON_FLOAT16' type-id='type-id-7' mangled-name='constant_TENON_FLOAT16' visibility='default' elf-symbol-id='constant_TENON_FLOAT16'/>
    <var-decl name='constant_TENON_FLOAT64' type-id='type-id-9' mangled-name='constant_TENON_FLOAT64' visibility='default' elf-symbol-id='constant_TENON_FLOAT64'/>
    <var-decl name='constant_TENON_UINT32' type-id='type-id-11' mangled-name='constant_TENON_UINT32' visibility='default' elf-symbol-id='constant_TENON_UINT32'/>
    <var-decl name='constant_TENON_UINT64' type-id='type-id-13' mangled-name='constant_TENON_UINT64' visibility='default' elf-symbol-id='constant_TENON_UINT64'/>
    <var-decl name='constant_TENON_BFLOAT16' type-id='type-id-15' mangled-name='constant_TENON_BFLOAT16' visibility='default' elf-symbol-id='constant_TENON_BFLOAT16'/>
    <var-decl name='constant_TENON_UINT4' type-id='type-id-19' mangled-name='constant_TENON_UINT4' visibility='default' elf-symbol-id='constant_TENON_UINT4'/>
    <var-decl name='constant_TENON_INT4' type-id='type-id-21' mangled-name='constant_TENON_INT4' visibility='default' elf-symbol-id='constant_TENON_INT4'/>
    <var-decl name='constant_TENON_OPEN_DIM' type-id='type-id-17' mangled-name='constant_TENON_OPEN_DIM' visibility='default' elf-symbol-id='constant_TENON_OPEN_DIM'/>
    <var-decl name='constant_TENON_UNKNOWN_RANK' type-id='type-id-17' mangled-name='constant_TENON_UNKNOWN_RANK' visibility='default' elf-symbol-id='constant_TENON_UNKNOWN_RANK'/>
    <function-type size-in-bits='64' id='type-id-318'>
      <return type-id='type-id-55'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-455'>
      <parameter type-id='type-id-393'/>
      <return type-id='type-id-454'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-457'>
      <parameter type-id='type-id-449'/>
      <return type-id='type-id-454'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-459'>
      <parameter type-id='type-id-475'/>
      <return type-id='type-id-454'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-480'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-222'/>
      <return type-id='type-id-479'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-579'>
      <parameter type-id='type-id-341'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-581'>
      <parameter type-id='type-id-83'/>
      <parameter type-id='type-id-429'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-582'>
      <parameter type-id='type-id-378'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-583'>
      <parameter type-id='type-id-393'/>
      <parameter type-id='type-id-462'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-585'>
      <parameter type-id='type-id-445'/>
      <parameter type-id='type-id-555'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-587'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-346'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-589'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-404'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-591'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-437'/>
      <parameter type-id='type-id-462'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-593'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-595'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-462'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-597'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-46'/>
      <parameter type-id='type-id-357'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-599'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-46'/>
      <parameter type-id='type-id-371'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-601'>
      <parameter type-id='type-id-488'/>
      <parameter type-id='type-id-46'/>
      <parameter type-id='type-id-76'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-603'>
      <parameter type-id='type-id-89'/>
      <parameter type-id='type-id-76'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-605'>
      <parameter type-id='type-id-528'/>
      <parameter type-id='type-id-217'/>
      <parameter type-id='type-id-559'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-607'>
      <parameter type-id='type-id-528'/>
      <parameter type-id='type-id-477'/>
      <parameter type-id='type-id-573'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-609'>
      <parameter type-id='type-id-554'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-389'/>
      <parameter type-id='type-id-529'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-611'>
      <parameter type-id='type-id-554'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-613'>
      <parameter type-id='type-id-554'/>
      <parameter type-id='type-id-111'/>
      <parameter type-id='type-id-529'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-615'>
      <parameter type-id='type-id-554'/>
      <parameter type-id='type-id-352'/>
      <parameter type-id='type-id-499'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-617'>
      <parameter type-id='type-id-554'/>
      <parameter type-id='type-id-462'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-619'>
      <parameter type-id='type-id-554'/>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-389'/>
      <parameter type-id='type-id-529'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-621'>
      <parameter type-id='type-id-558'/>
      <parameter type-id='type-id-489'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-623'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-440'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-625'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-439'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-627'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-629'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-332'/>
      <parameter type-id='type-id-462'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-631'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-332'/>
      <parameter type-id='type-id-527'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-633'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-404'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-635'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-423'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-637'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-639'>
      <parameter type-id='type-id-572'/>
      <parameter type-id='type-id-41'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-641'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-366'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-642'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-395'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-643'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-334'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-644'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-340'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-645'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-348'/>
      <parameter type-id='type-id-326'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-646'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-348'/>
      <parameter type-id='type-id-383'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-647'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-348'/>
      <parameter type-id='type-id-472'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-648'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-348'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-649'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-350'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-650'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-361'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-651'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-94'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-652'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-94'/>
      <parameter type-id='type-id-462'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-653'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-380'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-654'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-391'/>
      <parameter type-id='type-id-510'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-655'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-397'/>
      <parameter type-id='type-id-577'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-656'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-399'/>
      <parameter type-id='type-id-577'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-578'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-104'/>
      <return type-id='type-id-180'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-657'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-406'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-658'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-408'/>
      <parameter type-id='type-id-536'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-659'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-419'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-660'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-447'/>
      <parameter type-id='type-id-672'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-661'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-452'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-662'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-663'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-464'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-664'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-665'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-222'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-667'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-46'/>
      <parameter type-id='type-id-57'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-666'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-222'/>
      <parameter type-id='type-id-222'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-668'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-380'/>
      <parameter type-id='type-id-703'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-669'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-443'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-670'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-671'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-462'/>
      <return type-id='type-id-308'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-673'>
      <parameter type-id='type-id-111'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-675'>
      <parameter type-id='type-id-488'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-677'>
      <parameter type-id='type-id-89'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-679'>
      <parameter type-id='type-id-528'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-681'>
      <parameter type-id='type-id-554'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-683'>
      <parameter type-id='type-id-558'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-685'>
      <parameter type-id='type-id-572'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-687'>
      <parameter type-id='type-id-48'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-688'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-55'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-689'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-209'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-690'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-343'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-691'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-359'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-692'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-103'/>
      <parameter type-id='type-id-46'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-693'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-104'/>
      <parameter type-id='type-id-55'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-694'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-421'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-695'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-268'/>
      <parameter type-id='type-id-55'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-696'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-56'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-697'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-46'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-698'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-48'/>
      <return type-id='type-id-699'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-700'>
      <parameter type-id='type-id-55'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-702'>
      <parameter type-id='type-id-48'/>
      <parameter type-id='type-id-55'/>
      <return type-id='type-id-48'/>
    </function-type>
  </abi-instr>
</abi-corpus>
