//! Version 1.0 of tenon's C ABI. The C headers document every field.
#![allow(non_camel_case_types, dead_code)]

use std::ffi::c_void;
use std::os::raw::c_char;

pub const ABI_VERSION: u32 = 1 << 16;
pub const ONNX_OP_VERSION: u32 = 26;
pub const FLOAT32: i32 = 1;
pub const SHAPES_FIXED: u32 = 0;

pub type Status = i32;
pub const OK: Status = 0;
pub const OUT_OF_MEMORY: Status = 4;
pub const FAILED: Status = 7;

pub type Handle = *mut c_void;
pub type Errors<'a> = Option<&'a tenon_sink>;
pub type Factory<T> = unsafe extern "C" fn(Handle, *const c_void, *mut *const T, Errors) -> Status;
/// A pointer that this backend does not read, or an optional function that it leaves null. Replace
/// it with the type from the C header when you need it.
pub type Unused = *const c_void;

#[repr(C)]
pub struct tenon_sink {
    pub struct_size: u32,
    pub self_: Handle,
    pub write: unsafe extern "C" fn(Handle, *const c_char),
}

#[repr(C)]
pub struct tenon_tensor_type {
    pub struct_size: u32,
    pub element: i32,
    pub rank: i32,
    pub dims: *const i64,
    pub dim_names: *const *const c_char,
    pub quantization: Unused,
}

#[repr(C)]
pub struct tenon_value {
    pub struct_size: u32,
    pub id: u32,
    pub name: *const c_char,
    pub type_: *const tenon_tensor_type,
    pub data: *const c_void,
    pub size: u64,
    pub flags: u32,
    pub consumer_count: u32,
    pub consumers: *const *const tenon_node,
    pub producer: *const tenon_node,
}

#[repr(C)]
pub struct tenon_node {
    pub struct_size: u32,
    pub id: u32,
    pub name: *const c_char,
    pub domain: *const c_char,
    pub op: *const c_char,
    pub version: u32,
    pub input_count: u32,
    pub output_count: u32,
    pub attribute_count: u32,
    pub inputs: *const *const tenon_value,
    pub outputs: *const *const tenon_value,
    pub attributes: Unused,
}

#[repr(C)]
pub struct tenon_group {
    pub struct_size: u32,
    pub node_count: u32,
    pub input_count: u32,
    pub output_count: u32,
    pub nodes: *const *const tenon_node,
    pub inputs: *const *const tenon_value,
    pub outputs: *const *const tenon_value,
    pub partner: *const tenon_node,
}

#[repr(C)]
pub struct tenon_offer {
    pub struct_size: u32,
    pub node_count: u32,
    pub nodes: *const *const tenon_node,
    pub self_: Handle,
    pub is_free: unsafe extern "C" fn(Handle, *const tenon_node) -> i32,
    pub claim: unsafe extern "C" fn(Handle, *const *const tenon_node, u32),
    pub decline: unsafe extern "C" fn(Handle, *const tenon_node, *const c_char),
}

#[repr(C)]
pub struct tenon_kernel_args {
    pub struct_size: u32,
    pub group: *const tenon_group,
    pub self_: Handle,
    pub share_packed: Unused,
    pub add_scratch: Unused,
    pub report_memory: Unused,
}

#[repr(C)]
pub struct tenon_buffer {
    pub struct_size: u32,
    pub space: u32,
    pub handle: Handle,
    pub offset: u64,
    pub size: u64,
}

#[repr(C)]
pub struct tenon_tensor {
    pub struct_size: u32,
    pub layout: u32,
    pub type_: *const tenon_tensor_type,
    pub strides: *const i64,
    pub buffer: *const tenon_buffer,
    pub object: Handle,
}

#[repr(C)]
pub struct tenon_run_args {
    pub struct_size: u32,
    pub input_count: u32,
    pub output_count: u32,
    pub scratch_count: u32,
    pub inputs: *const *const tenon_tensor,
    pub outputs: *const *const tenon_tensor,
    pub scratch: *const *const tenon_buffer,
    pub self_: Handle,
    pub size_output: Unused,
}

#[repr(C)]
pub struct tenon_kernel_generator {
    pub struct_size: u32,
    pub shapes: u32,
    pub channel_order: u32,
    pub default_space: u32,
    pub flags: u32,
    pub device: *const c_char,
    pub self_: Handle,
    pub destroy: Unused,
    pub claim: unsafe extern "C" fn(Handle, &tenon_offer, Errors) -> Status,
    pub query_operand: Unused,
    pub create_kernel:
        unsafe extern "C" fn(Handle, &tenon_kernel_args, *mut Handle, Errors) -> Status,
    pub destroy_kernel: Unused,
    pub specialize:
        unsafe extern "C" fn(Handle, Handle, &tenon_kernel_args, *mut Handle, Errors) -> Status,
    pub destroy_executable: Unused,
    pub run: unsafe extern "C" fn(Handle, Handle, &tenon_run_args, Errors) -> Status,
    pub wait: Unused,
}

#[repr(C)]
pub struct tenon_space_info {
    pub struct_size: u32,
    pub flags: u32,
    pub name: *const c_char,
    pub alignment: u64,
}

#[repr(C)]
pub struct tenon_block_args {
    pub struct_size: u32,
    pub space: u32,
    pub size: u64,
    pub alignment: u64,
    pub memory: *const c_void,
}

#[repr(C)]
pub struct tenon_allocator {
    pub struct_size: u32,
    pub space_count: u32,
    pub spaces: *const *const tenon_space_info,
    pub self_: Handle,
    pub destroy: Unused,
    pub allocate: unsafe extern "C" fn(Handle, &tenon_block_args, *mut Handle, Errors) -> Status,
    pub wrap: Unused,
    pub release: unsafe extern "C" fn(Handle, &tenon_buffer),
    pub copy_in: Unused,
    pub copy_out: Unused,
}

#[repr(C)]
pub struct tenon_tensor_builder {
    pub struct_size: u32,
    pub self_: Handle,
    pub destroy: Unused,
    pub measure: Unused,
    pub create_tensor: Unused,
    pub destroy_tensor: Unused,
    pub upload: Unused,
    pub download: Unused,
}

#[repr(C)]
pub struct tenon_backend {
    pub struct_size: u32,
    pub create_context: Unused,
    pub destroy_context: Unused,
    pub create_allocator: Factory<tenon_allocator>,
    pub create_tensor_builder: Factory<tenon_tensor_builder>,
    pub create_kernel_generator: Factory<tenon_kernel_generator>,
}

#[repr(C)]
pub struct tenon_plugin {
    pub struct_size: u32,
    pub abi_version: u32,
    pub create: Unused,
    pub destroy: Unused,
    pub get_extension: Unused,
    pub backend: *const tenon_backend,
    pub importer: Unused,
}
