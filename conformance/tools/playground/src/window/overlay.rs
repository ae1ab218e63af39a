//! Drawing a canvas over the scene.

use miniquad::{
    PassAction, Pipeline, PipelineParams, ShaderError, TextureId, UniformDesc, UniformType,
    UniformsSource,
};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use physics_api::glam::Vec2;

use super::Gpu;
use super::batch::{Batch, Program, unit_color};
use crate::interface::{CELL, Canvas, Color, Primitive};

/// The atlas is a grid of Latin-1 with so many cells to a side.
const SIDE: usize = 16;
/// This cell is filled, for boxes.
const FILLED: u8 = 0;

pub struct Overlay {
    quads: Batch<3>,
    atlas: TextureId,
    pipeline: Pipeline,
}

impl Overlay {
    pub fn new(gpu: &mut Gpu, pixels_per_point: f32) -> Result<Self, ShaderError> {
        let program = Program {
            vertex: include_str!("shaders/overlay.vert"),
            fragment: include_str!("shaders/overlay.frag"),
            attributes: [&["corner"], &["area", "source", "color"]],
            uniforms: vec![UniformDesc::new("window", UniformType::Float2)],
            textures: &["atlas"],
        };
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
        let height =
            if pixels_per_point > 1.2 { RasterHeight::Size32 } else { RasterHeight::Size20 };
        Ok(Self {
            quads: Batch::new(gpu, &corners.map(|(x, y)| [[x, y, 0.0, 0.0]]), &[0, 1, 2, 0, 2, 3]),
            atlas: atlas(gpu, height),
            pipeline: program.pipeline(gpu, PipelineParams::default())?,
        })
    }

    pub fn draw(&mut self, gpu: &mut Gpu, canvas: &Canvas) {
        self.quads.instances.clear();
        for primitive in &canvas.primitives {
            match *primitive {
                Primitive::Box { corner, size, color } => self.add(corner, size, FILLED, color),
                Primitive::Text { corner, ref text, color } => {
                    for (place, character) in text.chars().enumerate().filter(|it| it.1 != ' ') {
                        let corner = corner + Vec2::X * CELL.x * place as f32;
                        self.add(corner, CELL, cell_of(character), color);
                    }
                }
            }
        }
        gpu.begin_default_pass(PassAction::Nothing);
        gpu.apply_pipeline(&self.pipeline);
        gpu.apply_uniforms(UniformsSource::table(&canvas.size.to_array()));
        self.quads.draw(gpu, &[self.atlas]);
        gpu.end_render_pass();
    }

    fn add(&mut self, corner: Vec2, size: Vec2, cell: u8, color: Color) {
        let (column, row) = ((cell as usize % SIDE) as f32, (cell as usize / SIDE) as f32);
        let source = if cell == FILLED { [0.5, 0.5, 0.0, 0.0] } else { [column, row, 1.0, 1.0] };
        let (area, source) =
            ([corner.x, corner.y, size.x, size.y], source.map(|it| it / SIDE as f32));
        self.quads.instances.push([area, source, unit_color(color)]);
    }
}

/// The font has only Latin-1.
fn cell_of(character: char) -> u8 {
    u8::try_from(character).ok().filter(|_| !character.is_control()).unwrap_or(b'?')
}

fn atlas(gpu: &mut Gpu, size: RasterHeight) -> TextureId {
    let (width, height) = (get_raster_width(FontWeight::Regular, size), size.val());
    let mut pixels = Vec::new();
    for y in 0..SIDE * height {
        for x in 0..SIDE * width {
            let cell = (y / height * SIDE + x / width) as u8;
            let glyph = get_raster(cell.into(), FontWeight::Regular, size);
            let ink = glyph.and_then(|glyph| glyph.pixel(x % width, y % height)).unwrap_or(0);
            pixels.extend([255, 255, 255, if cell == FILLED { 255 } else { ink }]);
        }
    }
    gpu.new_texture_from_rgba8((SIDE * width) as u16, (SIDE * height) as u16, &pixels)
}
