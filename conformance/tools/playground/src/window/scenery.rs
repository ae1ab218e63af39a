//! Drawing a frame: its shadows, its shapes and its lines.

use std::collections::HashMap;

use miniquad::{
    Comparison, CullFace, FilterMode, PassAction, Pipeline, PipelineParams, PrimitiveType,
    RenderPass, ShaderError, TextureFormat, TextureId, TextureParams, UniformDesc, UniformType,
    UniformsSource,
};
use physics_api::glam::camera::rh::{proj, view};
use physics_api::glam::{Mat4, Vec3};

use super::batch::{Batch, Float4, Program};
use super::meshes::{MeshKind, Triangles};
use super::styles::{Layer, Style};
use super::{Gpu, lines};
use crate::camera::Camera;
use crate::interface::Interface;
use crate::session::Frame;

const SKY: Float4 = [0.72, 0.80, 0.89, 1.0];
/// Towards the sun.
const SUN: Vec3 = Vec3::new(-0.38, 0.72, 0.58);
const SHADOW_PIXELS: u32 = 2048;
/// Half the width of the shadowed region, as a multiple of the camera's distance.
const SHADOW_REACH: f32 = 1.4;

/// In the order of [`uniforms`].
#[repr(C)]
struct Uniforms {
    projection: Mat4,
    sun_projection: Mat4,
    /// The direction to the sun, and the size of a shadow texel in m, or 0 for no shadows.
    sun: Float4,
    /// The eye's position, and its distance from the camera's target.
    eye: Float4,
    sky: Float4,
}

fn uniforms() -> Vec<UniformDesc> {
    let matrices =
        ["projection", "sun_projection"].map(|it| UniformDesc::new(it, UniformType::Mat4));
    let vectors = ["sun", "eye", "sky"].map(|name| UniformDesc::new(name, UniformType::Float4));
    matrices.into_iter().chain(vectors).collect()
}

pub struct Scenery {
    batches: HashMap<(MeshKind, Layer), Batch<4>>,
    lines: Batch<3>,
    shadow_map: TextureId,
    shadow_pass: RenderPass,
    shadows: Pipeline,
    solids: Pipeline,
    sheets: Pipeline,
    hidden_lines: Pipeline,
    lines_on_top: Pipeline,
}

impl Scenery {
    pub fn new(gpu: &mut Gpu) -> Result<Self, ShaderError> {
        let shapes = Program {
            vertex: include_str!("shaders/shape.vert"),
            fragment: include_str!("shaders/shape.frag"),
            attributes: [&["corner", "normal"], &["place", "rotation", "scale", "color"]],
            uniforms: uniforms(),
            textures: &["shadow_map"],
        };
        let depths = "#version 330\nvoid main() {}";
        let depths = Program { fragment: depths, uniforms: uniforms(), textures: &[], ..shapes };
        let lines = Program {
            vertex: include_str!("shaders/line.vert"),
            fragment: include_str!("shaders/line.frag"),
            attributes: [&["share"], &["start", "end", "color"]],
            uniforms: uniforms(),
            textures: &[],
        };
        let deep = PipelineParams {
            depth_test: Comparison::LessOrEqual,
            depth_write: true,
            ..PipelineParams::default()
        };
        let thin = PipelineParams { primitive_type: PrimitiveType::Lines, ..deep };
        let shadow_map = gpu.new_render_texture(TextureParams {
            width: SHADOW_PIXELS,
            height: SHADOW_PIXELS,
            format: TextureFormat::Depth32,
            min_filter: FilterMode::Nearest,
            mag_filter: FilterMode::Nearest,
            ..TextureParams::default()
        });
        Ok(Self {
            batches: HashMap::new(),
            lines: Batch::new(gpu, &[[[0.0; 4]], [[1.0; 4]]], &[0, 1]),
            shadow_map,
            shadow_pass: gpu.new_render_pass_mrt(&[], None, Some(shadow_map)),
            shadows: depths.pipeline(gpu, deep)?,
            solids: shapes.pipeline(gpu, PipelineParams { cull_face: CullFace::Back, ..deep })?,
            sheets: shapes.pipeline(gpu, deep)?,
            hidden_lines: lines.pipeline(gpu, thin)?,
            lines_on_top: lines.pipeline(gpu, PipelineParams { depth_write: false, ..thin })?,
        })
    }

    pub fn draw(&mut self, gpu: &mut Gpu, interface: &Interface) {
        let (camera, nothing) = (interface.camera(), Frame::default());
        let frame = interface.frame().unwrap_or(&nothing);
        self.gather_shapes(gpu, frame, camera);
        self.lines.instances.clear();
        self.lines.instances.extend(lines::of(frame, camera));

        let (sun_projection, shadow_pixel) = sun_projection(camera);
        let uniforms = Uniforms {
            projection: camera.projection(),
            sun_projection,
            sun: SUN.normalize().extend(shadow_pixel * f32::from(interface.shows_shadows)).into(),
            eye: camera.eye().extend(camera.distance).into(),
            sky: SKY,
        };
        if interface.shows_shadows {
            let clear = PassAction::Clear { color: None, depth: Some(1.0), stencil: None };
            gpu.begin_pass(Some(self.shadow_pass), clear);
            apply(gpu, self.shadows, &Uniforms { projection: sun_projection, ..uniforms });
            for (&(form, layer), batch) in &mut self.batches {
                if layer != Layer::Glass && form != MeshKind::Square {
                    batch.draw(gpu, &[]);
                }
            }
            gpu.end_render_pass();
        }

        gpu.begin_default_pass(PassAction::clear_color(SKY[0], SKY[1], SKY[2], 1.0));
        self.draw_layer(gpu, Layer::Solid, &uniforms);
        self.draw_layer(gpu, Layer::Sheet, &uniforms);
        // Debug lines are mostly inside shapes, where they would not be seen.
        let on_top = interface.shows_debug_lines();
        apply(gpu, if on_top { self.lines_on_top } else { self.hidden_lines }, &uniforms);
        self.lines.draw(gpu, &[]);
        self.draw_layer(gpu, Layer::Glass, &uniforms);
        gpu.end_render_pass();
    }

    fn draw_layer(&mut self, gpu: &mut Gpu, layer: Layer, uniforms: &Uniforms) {
        apply(gpu, if layer == Layer::Sheet { self.sheets } else { self.solids }, uniforms);
        for (_, batch) in self.batches.iter_mut().filter(|(key, _)| key.1 == layer) {
            if layer == Layer::Glass {
                let depth =
                    |instance: &[Float4; 4]| Vec3::from_slice(&instance[0]).length_squared();
                batch.instances.sort_by(|one, other| depth(other).total_cmp(&depth(one)));
            }
            batch.draw(gpu, &[self.shadow_map]);
        }
    }

    fn gather_shapes(&mut self, gpu: &mut Gpu, frame: &Frame, camera: &Camera) {
        self.batches.values_mut().for_each(|batch| batch.instances.clear());
        // In a crowded scene each shape is small on the screen, and needs fewer sides.
        let sides = match frame.items.len() {
            ..300 => 32,
            300..2000 => 16,
            _ => 8,
        };
        let eye = camera.eye();
        for item in &frame.items {
            let Some(style) = Style::of(item, camera, eye, sides) else { continue };
            let batch = self.batches.entry((style.form, style.layer)).or_insert_with(|| {
                let triangles = Triangles::of(style.form, &item.shape);
                Batch::new(gpu, &triangles.vertices, &triangles.indices)
            });
            batch.instances.push(style.instance);
        }
        let unused = self.batches.extract_if(|_, batch| batch.instances.is_empty());
        unused.for_each(|(_, batch)| batch.delete(gpu));
    }
}

fn apply(gpu: &mut Gpu, pipeline: Pipeline, uniforms: &Uniforms) {
    gpu.apply_pipeline(&pipeline);
    gpu.apply_uniforms(UniformsSource::table(uniforms));
}

/// The transform from positions relative to the eye to the shadow map, and the size of its texels
/// in m.
fn sun_projection(camera: &Camera) -> (Mat4, f32) {
    let reach = SHADOW_REACH * camera.distance;
    let pixel = 2.0 * reach / SHADOW_PIXELS as f32;
    let turn = view::look_to_quat(-SUN.normalize(), Vec3::Y);
    // It moves by whole pixels, or the edges of shadows would crawl.
    let center = (turn * camera.target / pixel).round() * pixel;
    let from_sun = Mat4::from_rotation_translation(turn, turn * camera.eye() - center);
    let depth = 3.0 * reach;
    (proj::opengl::orthographic(-reach, reach, -reach, reach, -depth, depth) * from_sun, pixel)
}
