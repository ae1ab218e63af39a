//! Buffer views that are compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use serde::Deserialize;

use super::Result;
use super::accessors::refuse;
use super::buffers::Buffers;
use super::document::Index;

/// The format compresses no further than this: at best, 2 bits stand for one byte of 256 vertices.
const MAX_RATIO: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    buffer: Index,
    #[serde(default)]
    byte_offset: Index,
    byte_length: Index,
    byte_stride: Index,
    count: Index,
    mode: String,
    filter: Option<String>,
}

impl Meshopt {
    /// The plain contents of the buffer view `name`.
    pub fn decompress(&self, buffers: &Buffers<'_>, name: &str) -> Result<Vec<u8>> {
        let source = buffers.slice(self.buffer, self.byte_offset, self.byte_length, name)?;
        let (count, stride) = (self.count.get(), self.byte_stride.get());
        let size = count.saturating_mul(stride);
        if size / MAX_RATIO > source.len() {
            return refuse(name, format_args!("has too little meshopt data for {size} bytes"));
        }
        buffers.reserve(size).or_else(|problem| refuse(name, problem))?;

        // The library aborts the process on sizes that the extension forbids, so none may reach it.
        let (mode, filter) = (&*self.mode, self.filter.as_deref().unwrap_or("NONE"));
        let words = match (mode, filter, stride) {
            ("TRIANGLES", "NONE", 2 | 4) if count % 3 == 0 => {
                meshopt::decode_index_buffer(source, count)
            }
            ("INDICES", "NONE", 2 | 4) => meshopt::decode_index_sequence(source, count),
            // The other filters are for normals and colours.
            ("ATTRIBUTES", "NONE" | "EXPONENTIAL", 4..=256) | ("ATTRIBUTES", "QUATERNION", 8)
                if stride % 4 == 0 =>
            {
                VERTEX_DECODERS[stride / 4 - 1](source, count)
            }
            _ => {
                let layout =
                    format_args!("{count} {mode} of {stride} bytes with the filter {filter}");
                return refuse(name, format_args!("has meshopt data that fits no mesh: {layout}"));
            }
        };
        let Ok(mut words) = words else { return refuse(name, "has broken meshopt data") };
        match filter {
            "EXPONENTIAL" => meshopt::decode_filter_exp::<1>(words.as_chunks_mut().0),
            "QUATERNION" => words.as_chunks_mut().0.iter_mut().for_each(decode_quaternion),
            _ => {}
        }
        Ok(words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(stride)).collect())
    }
}

/// Undoes the filter of one quaternion, which has two 16-bit numbers in each word.
fn decode_quaternion(words: &mut [u32; 2]) {
    let mut numbers = [[words[0], words[0] >> 16, words[1], words[1] >> 16].map(|it| it as i16)];
    meshopt::decode_filter_quat(&mut numbers);
    let [x, y, z, w] = numbers[0].map(|number| u32::from(number.cast_unsigned()));
    *words = [x | y << 16, z | w << 16];
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! vertex_decoders {
    ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
}

/// One for each stride, as the library's safe function takes the stride from a type.
const VERTEX_DECODERS: [VertexDecoder; 64] = vertex_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);

fn decode_vertices<const WORDS: usize>(source: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(source, count)?;
    Ok(Vec::from_iter(vertices.into_iter().map(|vertex| vertex.0)).into_flattened())
}

/// An array with a default, which those of over 32 elements lack.
#[derive(Clone)]
#[repr(transparent)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}
