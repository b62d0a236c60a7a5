//! The values of constants, and of the expressions that specialization constants take part in. They size arrays and
//! workgroups.

use spirv::Op;

/// A scalar or a vector. A `bool` is 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    /// Each has only its low `bits` set.
    pub components: Vec<u64>,
    bits: u32,
}

impl Value {
    /// `bits` must be from 1 to 64.
    pub fn new(components: impl IntoIterator<Item = u64>, bits: u32) -> Self {
        let mask = u64::MAX >> (u64::BITS - bits);
        Self { components: components.into_iter().map(|component| component & mask).collect(), bits }
    }

    /// Component `index`, with its sign extended. A scalar stands for a vector of itself.
    pub fn signed(&self, index: usize) -> Option<i64> {
        let spare = u64::BITS - self.bits;
        Some(((self.unsigned(index)? << spare) as i64) >> spare)
    }

    pub fn unsigned(&self, index: usize) -> Option<u64> {
        match self.components[..] {
            [scalar] => Some(scalar),
            _ => self.components.get(index).copied(),
        }
    }
}

/// The `count` components of an `OpSpecConstantOp`, or `None` if they are undefined or are not integers.
pub(super) fn evaluate<'a>(
    op: Op,
    operands: &[u32],
    count: usize,
    value_of: impl Fn(u32) -> Option<&'a Value>,
) -> Option<Vec<u64>> {
    match (op, operands) {
        (Op::CompositeExtract, &[vector, index]) => Some(vec![*value_of(vector)?.components.get(index as usize)?]),
        (Op::CompositeInsert, &[scalar, vector, index]) => {
            let mut components = value_of(vector)?.components.clone();
            *components.get_mut(index as usize)? = value_of(scalar)?.unsigned(0)?;
            Some(components)
        }
        (Op::VectorShuffle, &[first, second, ref indices @ ..]) => {
            let both = [&value_of(first)?.components[..], &value_of(second)?.components].concat();
            indices.iter().take(count).map(|&index| both.get(index as usize).copied()).collect()
        }
        _ => {
            let values: Vec<&Value> = operands.iter().map(|&id| value_of(id)).collect::<Option<_>>()?;
            (0..count).map(|index| component(op, &values, index)).collect()
        }
    }
}

fn component(op: Op, values: &[&Value], index: usize) -> Option<u64> {
    let unsigned = |operand: usize| values.get(operand)?.unsigned(index);
    let signed = |operand: usize| values.get(operand)?.signed(index);
    let shift = || u32::try_from(unsigned(1)?).ok();
    Some(match op {
        Op::UConvert => unsigned(0)?,
        Op::SConvert => signed(0)? as u64,
        Op::SNegate => unsigned(0)?.wrapping_neg(),
        Op::Not | Op::LogicalNot => !unsigned(0)?,
        Op::IAdd => unsigned(0)?.wrapping_add(unsigned(1)?),
        Op::ISub => unsigned(0)?.wrapping_sub(unsigned(1)?),
        Op::IMul => unsigned(0)?.wrapping_mul(unsigned(1)?),
        Op::UDiv => unsigned(0)?.checked_div(unsigned(1)?)?,
        Op::SDiv => signed(0)?.checked_div(signed(1)?)? as u64,
        Op::UMod => unsigned(0)?.checked_rem(unsigned(1)?)?,
        Op::SRem => signed(0)?.checked_rem(signed(1)?)? as u64,
        Op::SMod => {
            // The result has the sign of the divisor.
            let divisor = signed(1)?;
            signed(0)?.checked_rem(divisor)?.checked_add(divisor)?.checked_rem(divisor)? as u64
        }
        Op::ShiftLeftLogical => unsigned(0)?.checked_shl(shift()?)?,
        Op::ShiftRightLogical => unsigned(0)?.checked_shr(shift()?)?,
        Op::ShiftRightArithmetic => signed(0)?.checked_shr(shift()?)? as u64,
        Op::BitwiseAnd | Op::LogicalAnd => unsigned(0)? & unsigned(1)?,
        Op::BitwiseOr | Op::LogicalOr => unsigned(0)? | unsigned(1)?,
        Op::BitwiseXor => unsigned(0)? ^ unsigned(1)?,
        Op::IEqual | Op::LogicalEqual => (unsigned(0)? == unsigned(1)?).into(),
        Op::INotEqual | Op::LogicalNotEqual => (unsigned(0)? != unsigned(1)?).into(),
        Op::ULessThan => (unsigned(0)? < unsigned(1)?).into(),
        Op::ULessThanEqual => (unsigned(0)? <= unsigned(1)?).into(),
        Op::UGreaterThan => (unsigned(0)? > unsigned(1)?).into(),
        Op::UGreaterThanEqual => (unsigned(0)? >= unsigned(1)?).into(),
        Op::SLessThan => (signed(0)? < signed(1)?).into(),
        Op::SLessThanEqual => (signed(0)? <= signed(1)?).into(),
        Op::SGreaterThan => (signed(0)? > signed(1)?).into(),
        Op::SGreaterThanEqual => (signed(0)? >= signed(1)?).into(),
        Op::Select => unsigned(if unsigned(0)? != 0 { 1 } else { 2 })?,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binary(op: Op, a: i32, b: i32) -> Option<i32> {
        let values = [a, b].map(|value| Value::new([value as u64], 32));
        evaluate(op, &[0, 1], 1, |id| values.get(id as usize)).map(|components| components[0] as i32)
    }

    #[test]
    fn signs_follow_the_specification_and_what_is_undefined_has_no_value() {
        assert_eq!(binary(Op::SRem, -7, 3), Some(-1));
        assert_eq!(binary(Op::SMod, -7, 3), Some(2));
        assert_eq!(binary(Op::SDiv, -7, 2), Some(-3));
        assert_eq!(binary(Op::UDiv, -2, 2), Some(i32::MAX));
        assert_eq!(binary(Op::ShiftRightArithmetic, -8, 1), Some(-4));
        assert_eq!(binary(Op::SLessThan, -1, 1), Some(1));
        assert_eq!(binary(Op::ULessThan, -1, 1), Some(0));
        assert_eq!(binary(Op::UDiv, 1, 0), None);
        assert_eq!(binary(Op::ShiftLeftLogical, 1, 64), None);
    }
}
