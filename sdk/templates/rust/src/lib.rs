//! The operators. `plugin.rs` connects them to tenon, through the structs in `abi.rs`.
mod abi;
mod plugin;

use plugin::Node;

pub struct Operator {
    name: &'static str,
    /// Computes one element. A unary operator gets its input as both arguments.
    compute: fn(f32, f32) -> f32,
}

static OPERATORS: [Operator; 3] = [
    Operator {
        name: "Add",
        compute: |a, b| a + b,
    },
    Operator {
        name: "Neg",
        compute: |a, _| -a,
    },
    Operator {
        name: "Relu",
        compute: |a, _| if a < 0.0 { 0.0 } else { a },
    },
];

/// The error says why the backend declines the node. `tenon explain` shows it.
fn choose(node: &Node) -> Result<&'static Operator, &'static str> {
    let operator = OPERATORS.iter().find(|operator| node.is(operator.name));
    let operator = operator.ok_or("no kernel for this operator")?;
    let output = node.output();
    for input in node.inputs() {
        if input.element != abi::FLOAT32 || output.element != abi::FLOAT32 {
            return Err("it takes float32 only");
        }
        if input.dims != output.dims {
            return Err("it does not broadcast");
        }
    }
    Ok(operator)
}

fn compute(operator: &Operator, a: &[f32], b: &[f32], out: &mut [f32]) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = (operator.compute)(a, b);
    }
}
