//! A structure-aware mutator. It keeps a file's syntax and checksums valid, so that the fuzzer
//! reaches the code that checks the values.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// The limits, and what lies just and far beyond them.
const NUMBERS: [f32; 14] =
    [0.0, 1e-40, 1e-15, 1e-7, 1e-3, 0.5, 1.0, 3.0, 1e4, 1e5, 1e10, 1e18, 1e30, f32::MAX];
const COUNTS: [u64; 9] = [0, 1, 2, 3, 7, 255, 1 << 24, (1 << 32) - 2, (1 << 32) - 1];
/// The byte that marks an `f32` in MessagePack.
const FLOAT_MARKER: u8 = 0xca;
/// The size of a file's signature and version, and also of a frame's length and two checksums.
const HEADER: usize = 12;

/// Mutates the first `size` bytes of `data`, and returns the new size.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    if random.u8(..8) > 0
        && let Ok(mut document) = serde_json::from_slice(&data[..size])
    {
        change_json(&mut document, random);
        let text = document.to_string();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    let changed = random.bool() && change_float(&mut data[..size], random).is_some();
    let size = if changed { size } else { fuzzer_mutate(data, size, max_size) };
    if data.starts_with(b"PHYS") && size > HEADER && random.u8(..32) > 0 {
        fix_checksums(&mut data[HEADER..size]);
    }
    size
}

fn number(random: &mut Rng) -> f32 {
    NUMBERS[random.usize(..NUMBERS.len())] * if random.u8(..4) == 0 { -1.0 } else { 1.0 }
}

fn change_float(data: &mut [u8], random: &mut Rng) -> Option<()> {
    let markers = Vec::from_iter((0..data.len()).filter(|&at| data[at] == FLOAT_MARKER));
    let at = random.choice(markers)? + 1;
    let numbers = [f32::NAN, f32::INFINITY, number(random), number(random), number(random)];
    data.get_mut(at..at + 4)?.copy_from_slice(&random.choice(numbers)?.to_be_bytes());
    Some(())
}

fn fix_checksums(mut rest: &mut [u8]) {
    while let Some((header, after)) = rest.split_first_chunk_mut::<HEADER>() {
        let stated = u32::from_le_bytes([header[0], header[1], header[2], header[3]]);
        let (payload, after) = after.split_at_mut(after.len().min(stated as usize));
        let length = (payload.len() as u32).to_le_bytes();
        let sums = [&length[..], payload].map(|bytes| crc32fast::hash(bytes).to_le_bytes());
        header.copy_from_slice([length, sums[0], sums[1]].as_flattened());
        rest = after;
    }
}

fn change_json(document: &mut Value, random: &mut Rng) {
    let donor = descend(document, random).clone();
    let value = descend(document, random);
    match value {
        _ if random.u8(..16) == 0 => *value = donor,
        Value::Number(old) if old.is_u64() && random.u8(..4) > 0 => {
            *value = json!(random.choice(COUNTS));
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Array(items) if !items.is_empty() => {
            let [one, other] = [(); 2].map(|()| random.usize(..items.len()));
            match random.u8(..3) {
                0 => drop(items.remove(one)),
                1 => items.insert(other, items[one].clone()),
                _ => items.swap(one, other),
            }
        }
        Value::Object(fields) => {
            let removed = random.choice(fields.keys()).cloned();
            fields.retain(|key, _| Some(key) != removed.as_ref());
        }
        _ => *value = json!(number(random)),
    }
}

/// A random part of `value`, usually a leaf.
fn descend<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len()));
    let Some(count) = count.filter(|&count| count > 0 && random.u8(..16) > 0) else { return value };
    let place = random.usize(..count);
    match value {
        Value::Array(items) => descend(&mut items[place], random),
        Value::Object(fields) => descend(fields.values_mut().nth(place).unwrap(), random),
        leaf => leaf,
    }
}
