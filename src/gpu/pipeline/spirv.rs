//! The little that the backend does to SPIR-V word by word.

use rustc_hash::FxHashSet;
use spirv::{Decoration, MAGIC_NUMBER, Op, StorageClass};

const HEADER_WORDS: usize = 5;
/// An instruction's first word has its opcode in these low bits, and its length in words above them.
const OPCODE_BITS: u32 = 16;
const OPCODE_MASK: u32 = (1 << OPCODE_BITS) - 1;

/// Each instruction's opcode and words, up to the first that is malformed.
pub(super) fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..(rest.first()? >> OPCODE_BITS) as usize)?;
        Some((Op::from_u32(opcode(*instruction.first()?)), instruction))
    })
}

pub(super) fn opcode(first_word: u32) -> u32 {
    first_word & OPCODE_MASK
}

/// The literal string that `operands` start with, and the operands after it.
pub(super) fn string(operands: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> = operands.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    let words = bytes.len() / size_of::<u32>() + 1;
    (String::from_utf8_lossy(&bytes).into_owned(), operands.get(words..).unwrap_or_default())
}

/// The major and minor version of a whole module.
pub(super) fn version(words: &[u32]) -> (u8, u8) {
    let [_, major, minor, _] = words[1].to_be_bytes();
    (major, minor)
}

fn first_word(op: Op, length: u32) -> u32 {
    (length << OPCODE_BITS) | (op as u32)
}

/// Whether `words` has SPIR-V's header, and instructions that run exactly to the end of a function.
pub(super) fn is_whole(words: &[u32]) -> bool {
    let length = HEADER_WORDS + instructions(words).map(|(_, instruction)| instruction.len()).sum::<usize>();
    words.first() == Some(&MAGIC_NUMBER)
        && length == words.len()
        && words.last() == Some(&first_word(Op::FunctionEnd, 1))
}

/// A copy in which the outputs at locations `a` and `b` have changed places.
pub(super) fn swap_outputs(words: &[u32], a: u32, b: u32) -> Vec<u32> {
    let is_output = |id: u32| {
        let wanted = [id, StorageClass::Output as u32];
        instructions(words).any(|(op, instruction)| op == Some(Op::Variable) && instruction.get(2..4) == Some(&wanted))
    };
    let mut swapped = words[..HEADER_WORDS].to_vec();
    for (op, instruction) in instructions(words) {
        match (op, instruction) {
            (Some(Op::Decorate), &[first, id, what, at])
                if what == Decoration::Location as u32 && (at == a || at == b) && is_output(id) =>
            {
                swapped.extend([first, id, what, if at == a { b } else { a }]);
            }
            _ => swapped.extend(instruction),
        }
    }
    swapped
}

/// A copy in which some resources have moved. Each of `moves` has an old set and binding, and then the new ones.
pub(super) fn move_bindings(words: &[u32], moves: &[([u32; 2], [u32; 2])]) -> Vec<u32> {
    const SET: u32 = Decoration::DescriptorSet as u32;
    const BINDING: u32 = Decoration::Binding as u32;
    let decorations = instructions(words).filter(|&(op, _)| op == Some(Op::Decorate));
    let decorations: FxHashSet<&[u32]> = decorations.map(|(_, instruction)| &instruction[1..]).collect();
    let has = |decoration: [u32; 3]| decorations.contains(&decoration[..]);
    let destination = |id: u32| {
        let found = moves.iter().find(|&&([set, binding], _)| has([id, SET, set]) && has([id, BINDING, binding]));
        found.map(|&(_, to)| to)
    };

    let mut moved = words[..HEADER_WORDS].to_vec();
    for (op, instruction) in instructions(words) {
        match (op, instruction) {
            (Some(Op::Decorate), &[first, id, SET, old]) => {
                moved.extend([first, id, SET, destination(id).map_or(old, |[set, _]| set)]);
            }
            (Some(Op::Decorate), &[first, id, BINDING, old]) => {
                moved.extend([first, id, BINDING, destination(id).map_or(old, |[_, binding]| binding)]);
            }
            _ => moved.extend(instruction),
        }
    }
    moved
}

/// A copy for spirq, which the tests of struct layouts use. Each expression of specialization constants in it is a
/// plain constant: 1, or false.
///
/// spirq evaluates them all and fails on those it lacks, such as `!FLAG`. None changes the interface but by sizing an
/// array, and a length of 1 is then the least that a caller must give.
#[cfg(test)]
pub(crate) fn without_constant_expressions(words: &[u32]) -> Vec<u32> {
    let kind_of = |id: u32| {
        let scalar = |op: Option<Op>| matches!(op, Some(Op::TypeBool | Op::TypeInt));
        instructions(words)
            .find(|&(op, instruction)| scalar(op) && instruction.get(1) == Some(&id))
            .and_then(|(op, _)| op)
    };
    let mut plain = words[..HEADER_WORDS].to_vec();
    for (op, instruction) in instructions(words) {
        match (op, instruction) {
            (Some(Op::SpecConstantOp), &[_, ty, id, ..]) => match kind_of(ty) {
                Some(Op::TypeBool) => plain.extend([first_word(Op::ConstantFalse, 3), ty, id]),
                Some(_) => plain.extend([first_word(Op::Constant, 4), ty, id, 1]),
                None => {}
            },
            _ => plain.extend(instruction),
        }
    }
    plain
}
