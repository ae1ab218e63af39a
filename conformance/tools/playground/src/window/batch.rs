//! Instanced drawing, which everything uses.

use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType,
    BufferUsage, Equation, Pipeline, PipelineParams, ShaderError, ShaderMeta, ShaderSource,
    TextureId, UniformBlockLayout, UniformDesc, VertexAttribute, VertexFormat, VertexStep,
};

use super::Gpu;

/// Float4 numbers. Vertices and instances are arrays of these, and so have no padding.
pub type Float4 = [f32; 4];

/// A mesh on the graphics card, with `N` attributes for each of its instances.
pub struct Batch<const N: usize> {
    vertices: BufferId,
    indices: BufferId,
    index_count: usize,
    buffer: BufferId,
    capacity: usize,
    pub instances: Vec<[Float4; N]>,
}

impl<const N: usize> Batch<N> {
    pub fn new<const M: usize>(gpu: &mut Gpu, vertices: &[[Float4; M]], indices: &[u32]) -> Self {
        let mut fixed = |kind, source| gpu.new_buffer(kind, BufferUsage::Immutable, source);
        Self {
            vertices: fixed(BufferType::VertexBuffer, BufferSource::slice(vertices)),
            indices: fixed(BufferType::IndexBuffer, BufferSource::slice(indices)),
            index_count: indices.len(),
            buffer: Self::instance_buffer(gpu, 1),
            capacity: 1,
            instances: Vec::new(),
        }
    }

    /// Draws the instances with the current pipeline.
    pub fn draw(&mut self, gpu: &mut Gpu, textures: &[TextureId]) {
        if self.instances.is_empty() {
            return;
        }
        if self.instances.len() > self.capacity {
            gpu.delete_buffer(self.buffer);
            self.capacity = self.instances.len().next_power_of_two();
            self.buffer = Self::instance_buffer(gpu, self.capacity);
        }
        gpu.buffer_update(self.buffer, BufferSource::slice(&self.instances));
        gpu.apply_bindings_from_slice(&[self.vertices, self.buffer], self.indices, textures);
        gpu.draw(0, self.index_count as i32, self.instances.len() as i32);
    }

    pub fn delete(&self, gpu: &mut Gpu) {
        [self.vertices, self.indices, self.buffer].into_iter().for_each(|it| gpu.delete_buffer(it));
    }

    fn instance_buffer(gpu: &mut Gpu, capacity: usize) -> BufferId {
        let source = BufferSource::empty::<[Float4; N]>(capacity);
        gpu.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, source)
    }
}

/// A pair of shaders, and the names of what they take.
pub struct Program<'a> {
    pub vertex: &'a str,
    pub fragment: &'a str,
    /// The names of the per-vertex and the per-instance attributes.
    pub attributes: [&'a [&'static str]; 2],
    pub uniforms: Vec<UniformDesc>,
    pub textures: &'a [&'a str],
}

impl Program<'_> {
    /// A pipeline with alpha blending, which leaves the window itself opaque.
    pub fn pipeline(&self, gpu: &mut Gpu, params: PipelineParams) -> Result<Pipeline, ShaderError> {
        let meta = ShaderMeta {
            uniforms: UniformBlockLayout { uniforms: self.uniforms.clone() },
            images: self.textures.iter().map(|&name| name.to_owned()).collect(),
        };
        let source = ShaderSource::Glsl { vertex: self.vertex, fragment: self.fragment };
        let shader = gpu.new_shader(source, meta)?;
        let layouts = [VertexStep::PerVertex, VertexStep::PerInstance]
            .map(|step_func| BufferLayout { step_func, ..BufferLayout::default() });
        let mut attributes = Vec::new();
        for (buffer, names) in self.attributes.iter().enumerate() {
            let attribute =
                |&name| VertexAttribute::with_buffer(name, VertexFormat::Float4, buffer);
            attributes.extend(names.iter().map(attribute));
        }
        let blend = BlendState::new(
            Equation::Add,
            BlendFactor::Value(BlendValue::SourceAlpha),
            BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        );
        let keep = BlendState::new(Equation::Add, BlendFactor::Zero, BlendFactor::One);
        let params = PipelineParams { color_blend: Some(blend), alpha_blend: Some(keep), ..params };
        Ok(gpu.new_pipeline(&layouts, &attributes, shader, params))
    }
}

pub fn unit_color(color: [u8; 4]) -> Float4 {
    color.map(|channel| f32::from(channel) / 255.0)
}
