//! The functions that tenon calls. Their arguments are valid only until the call returns.
use crate::abi::*;
use crate::{choose, compute, Operator};
use std::ffi::{c_void, CStr, CString};
use std::mem::size_of;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::ptr::{null, null_mut};
use std::slice;

pub struct Node<'a>(&'a tenon_node);

pub struct Type<'a> {
    pub element: i32,
    pub dims: &'a [i64],
}

impl Node<'_> {
    /// Whether the node is the ONNX operator `op`.
    pub fn is(&self, op: &str) -> bool {
        let text = |pointer| unsafe { CStr::from_ptr(pointer) }.to_bytes();
        text(self.0.domain).is_empty()
            && self.0.version == ONNX_OP_VERSION
            && text(self.0.op) == op.as_bytes()
    }

    /// Skips omitted optional inputs.
    pub fn inputs(&self) -> impl Iterator<Item = Type<'_>> {
        let inputs = unsafe { list(self.0.inputs, self.0.input_count as usize) };
        inputs
            .iter()
            .filter_map(|value| unsafe { value.as_ref() })
            .map(type_of)
    }

    pub fn output(&self) -> Type<'_> {
        type_of(unsafe { &**self.0.outputs })
    }
}

/// C may pass null for an empty list, but a Rust slice must not be null.
unsafe fn list<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        &[]
    } else {
        slice::from_raw_parts(items, count)
    }
}

fn type_of(value: &tenon_value) -> Type<'_> {
    let shown = unsafe { &*value.type_ };
    Type {
        element: shown.element,
        dims: unsafe { list(shown.dims, shown.rank as usize) },
    }
}

fn fail(errors: Errors, status: Status, message: &str) -> Status {
    if let (Some(sink), Ok(text)) = (errors, CString::new(message)) {
        unsafe { (sink.write)(sink.self_, text.as_ptr()) };
    }
    status
}

/// A panic must not unwind into tenon.
fn guard(errors: Errors, body: impl FnOnce()) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(()) => OK,
        Err(_) => fail(errors, FAILED, "the backend panicked"),
    }
}

unsafe extern "C" fn claim(_: Handle, offer: &tenon_offer, errors: Errors) -> Status {
    guard(errors, || {
        for node in list(offer.nodes, offer.node_count as usize) {
            match choose(&Node(&**node)) {
                Ok(_) => (offer.claim)(offer.self_, node, 1),
                Err(reason) => {
                    let reason = CString::new(reason).unwrap_or_default();
                    (offer.decline)(offer.self_, *node, reason.as_ptr());
                }
            }
        }
    })
}

/// Called once for each claim: pack weights here, and free them in a `destroy_kernel`.
unsafe extern "C" fn create_kernel(
    _: Handle,
    args: &tenon_kernel_args,
    out: *mut Handle,
    errors: Errors,
) -> Status {
    guard(errors, || {
        let operator = choose(&Node(&**(*args.group).nodes)).expect("it was claimed");
        *out = operator as *const Operator as Handle;
    })
}

/// Called once for each set of shapes. These kernels have no shape-dependent setup.
unsafe extern "C" fn specialize(
    _: Handle,
    kernel: Handle,
    _: &tenon_kernel_args,
    out: *mut Handle,
    _: Errors,
) -> Status {
    *out = kernel;
    OK
}

unsafe extern "C" fn run(
    _: Handle,
    executable: Handle,
    args: &tenon_run_args,
    errors: Errors,
) -> Status {
    let items = |tensor: *const tenon_tensor| {
        let buffer = &*(*tensor).buffer;
        buffer
            .handle
            .cast::<u8>()
            .add(buffer.offset as usize)
            .cast::<f32>()
    };
    guard(errors, || {
        let inputs = list(args.inputs, args.input_count as usize);
        let count = (*(**args.outputs).buffer).size as usize / size_of::<f32>();
        let (a, b) = (items(inputs[0]), items(inputs[inputs.len() - 1]));
        let out = slice::from_raw_parts_mut(items(*args.outputs), count);
        compute(
            &*executable.cast::<Operator>(),
            list(a, count),
            list(b, count),
            out,
        );
    })
}

extern "C" {
    fn posix_memalign(out: *mut Handle, alignment: usize, size: usize) -> i32;
    fn free(block: Handle);
}

unsafe extern "C" fn allocate(
    _: Handle,
    args: &tenon_block_args,
    out: *mut Handle,
    errors: Errors,
) -> Status {
    let alignment = size_of::<Handle>().max(args.alignment as usize);
    match posix_memalign(out, alignment, args.size as usize) {
        0 => OK,
        _ => fail(errors, OUT_OF_MEMORY, "there is no host memory left"),
    }
}

unsafe extern "C" fn release(_: Handle, block: &tenon_buffer) {
    free(block.handle);
}

/// A table that never changes. With no state, every session can have the same ones.
struct Shared<T>(T);
unsafe impl<T> Sync for Shared<T> {}

static HOST: Shared<tenon_space_info> = Shared(tenon_space_info {
    struct_size: size_of::<tenon_space_info>() as u32,
    flags: 0,
    name: b"host\0".as_ptr().cast(),
    alignment: 64,
});
static SPACES: Shared<*const tenon_space_info> = Shared(&HOST.0);
static ALLOCATOR: Shared<tenon_allocator> = Shared(tenon_allocator {
    struct_size: size_of::<tenon_allocator>() as u32,
    space_count: 1,
    spaces: &SPACES.0,
    self_: null_mut(),
    destroy: null(),
    allocate,
    wrap: null(),
    release,
    copy_in: null(),
    copy_out: null(),
});
static TENSOR_BUILDER: Shared<tenon_tensor_builder> = Shared(tenon_tensor_builder {
    struct_size: size_of::<tenon_tensor_builder>() as u32,
    self_: null_mut(),
    destroy: null(),
    measure: null(),
    create_tensor: null(),
    destroy_tensor: null(),
    upload: null(),
    download: null(),
});
static GENERATOR: Shared<tenon_kernel_generator> = Shared(tenon_kernel_generator {
    struct_size: size_of::<tenon_kernel_generator>() as u32,
    shapes: SHAPES_FIXED,
    channel_order: 0,
    default_space: 0,
    flags: 0,
    device: null(),
    self_: null_mut(),
    destroy: null(),
    claim,
    query_operand: null(),
    create_kernel,
    destroy_kernel: null(),
    specialize,
    destroy_executable: null(),
    run,
    wait: null(),
});

macro_rules! factory {
    ($table:ident: $kind:ty) => {{
        unsafe extern "C" fn give(
            _: Handle,
            _: *const c_void,
            out: *mut *const $kind,
            _: Errors,
        ) -> Status {
            *out = &$table.0;
            OK
        }
        give
    }};
}

static BACKEND: Shared<tenon_backend> = Shared(tenon_backend {
    struct_size: size_of::<tenon_backend>() as u32,
    create_context: null(),
    destroy_context: null(),
    create_allocator: factory!(ALLOCATOR: tenon_allocator),
    create_tensor_builder: factory!(TENSOR_BUILDER: tenon_tensor_builder),
    create_kernel_generator: factory!(GENERATOR: tenon_kernel_generator),
});
static PLUGIN: Shared<tenon_plugin> = Shared(tenon_plugin {
    struct_size: size_of::<tenon_plugin>() as u32,
    abi_version: ABI_VERSION,
    create: null(),
    destroy: null(),
    get_extension: null(),
    backend: &BACKEND.0,
    importer: null(),
});

#[no_mangle]
unsafe extern "C" fn tenon_plugin_entry(
    _host: *const c_void,
    out: *mut *const tenon_plugin,
    _: Errors,
) -> Status {
    *out = &PLUGIN.0;
    OK
}
