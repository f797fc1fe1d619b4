//! Mathematics. The functions come from `libm`, which gives the same bits on every platform.

use super::Run::{Answers, Function, Test};
use super::{Builtin, builtin};
use crate::fault::{Fault, Result};
use crate::term::{Number, Word};
use crate::vm::Machine;

pub const ALL: &[Builtin] = &[
    builtin("Between low high ?n", Answers(between))
        .doc("Gives each integer from low to high. If ?n is already a number, tests that it lies between them.")
        .example("[ForEach [Between 1 3 ?n] [Write ?n]]", "1 2 3")
        .replaceable(),
    builtin("BitSetsIntersect a b", Test(|m, args| Ok(m.int_arg(args[0])? & m.int_arg(args[1])? != 0))).doc("True when two integers have a set bit in common."),
    builtin("LinearInterpolate x xs ys ?y", Function(interpolate))
        .doc("The height at x of the line through the points (xs, ys), whose xs rise. It is flat beyond either end.")
        .example("[LinearInterpolate 5 [0 10] [0 100] ?y] ?y", "50"),
    builtin("Abs x ?y", Function(abs)).doc("The number without its sign.").replaceable(),
    builtin("Floor x ?n", Function(|m, args| whole(m, args[0], f64::floor))).doc("The greatest integer that is at most x.").replaceable(),
    builtin("Ceiling x ?n", Function(|m, args| whole(m, args[0], f64::ceil))).doc("The least integer that is at least x.").replaceable(),
    builtin("Power x y ?z", Function(power))
        .doc("x to the power y. It is an integer if both are and y is not negative.")
        .example("[Power 2 10 ?n] ?n", "1024")
        .replaceable(),
    builtin("Sqrt x ?y", Function(|m, args| real(m, args, |[x]| x.sqrt()))).doc("The square root.").example("[Sqrt 2.25 ?y] ?y", "1.5").replaceable(),
    builtin("Exp x ?y", Function(|m, args| real(m, args, |[x]| libm::exp(x)))).doc("e to the power x.").replaceable(),
    builtin("Ln x ?y", Function(|m, args| real(m, args, |[x]| libm::log(x)))).doc("The natural logarithm.").replaceable(),
    builtin("Sin x ?y", Function(|m, args| real(m, args, |[x]| libm::sin(x)))).doc("The sine of an angle in radians.").replaceable(),
    builtin("Cos x ?y", Function(|m, args| real(m, args, |[x]| libm::cos(x)))).doc("The cosine of an angle in radians.").replaceable(),
    builtin("Atan2 y x ?angle", Function(|m, args| real(m, args, |[y, x]| libm::atan2(y, x)))).doc("The angle of the point (x, y), in radians.").replaceable(),
];

#[inline]
pub(super) fn real<const N: usize>(
    m: &mut Machine,
    args: &[Word],
    function: impl FnOnce([f64; N]) -> f64,
) -> Result<Word> {
    let result = function(m.float_args(args)?);
    m.float(result)
}

fn abs(m: &mut Machine, args: &[Word]) -> Result<Word> {
    match m.number_arg(args[0])? {
        Number::Int(n) => m.symbols.number(Number::Int(n.abs())),
        Number::Float(x) => m.float(x.abs()),
    }
}

fn whole(m: &mut Machine, arg: Word, round: fn(f64) -> f64) -> Result<Word> {
    match m.number_arg(arg)? {
        Number::Int(_) => Ok(arg),
        Number::Float(x) => m.symbols.number(Number::whole(round(x))?),
    }
}

fn power(m: &mut Machine, args: &[Word]) -> Result<Word> {
    match (args[0].as_int(), args[1].as_int()) {
        (Some(base), Some(exponent @ 0..)) => {
            // Past 64 the result is too large, or depends only on whether the exponent is odd.
            let exponent = exponent.min(64 + exponent % 2) as u32;
            m.symbols.number(Number::Int(base.saturating_pow(exponent)))
        }
        _ => real(m, args, |[x, y]| libm::pow(x, y)),
    }
}

fn between(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    if !args[2].is_ref() {
        let [low, high, n] = [m.number_arg(args[0])?, m.number_arg(args[1])?, m.number_arg(args[2])?];
        return Ok([low.compare(n), n.compare(high)]
            .iter()
            .all(|order| order.is_some_and(|order| order.is_le())));
    }
    let (next, high) = (cursor.as_int().unwrap_or(m.int_arg(args[0])?), m.int_arg(args[1])?);
    if next < high {
        m.retry_with(Word::int(next + 1));
    }
    Ok(next <= high && m.heap.unify_atomic(args[2], Word::int(next)))
}

fn interpolate(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (x, len) = (m.number_arg(args[0])?.float(), m.len_of_list(args[1])?);
    if len == 0 || len != m.len_of_list(args[2])? {
        return Err(Fault::new(
            "`LinearInterpolate` needs two lists of numbers that are equally long, and not empty",
        ));
    }
    let (mut before, mut y): (Option<[f64; 2]>, f64) = (None, 0.0);
    for point in m.heap.view(args[1]).zip(m.heap.view(args[2])) {
        let [x1, y1] = m.float_args(&<[Word; 2]>::from(point))?;
        y = before.filter(|_| x < x1).map_or(y1, |[x0, y0]| y0 + (y1 - y0) * (x - x0) / (x1 - x0));
        if x <= x1 {
            break;
        }
        before = Some([x1, y1]);
    }
    m.float(y)
}
