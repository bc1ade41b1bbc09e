//! The GPU's fixed state for each kind of thing that scene.wgsl draws.

use kiss3d::context::Context;
use wgpu::{BindGroupLayout, BindingType, CompareFunction, RenderPipeline, VertexFormat, VertexStepMode};

pub(super) struct Pipelines {
    /// Of the view, the shadow map, and a skin's image.
    pub layouts: [BindGroupLayout; 3],
    pub shadow: RenderPipeline,
    pub level: RenderPipeline,
    pub skin: RenderPipeline,
    pub strokes_among: RenderPipeline,
    pub tints: RenderPipeline,
    pub strokes_over: RenderPipeline,
}

#[derive(Clone, Copy)]
struct Recipe {
    vertex: &'static str,
    /// `None` for depth alone.
    fragment: Option<&'static str>,
    /// How many floats each attribute has.
    attributes: &'static [usize],
    /// How many of the layouts it uses.
    groups: usize,
    /// A strip of four corners for each entry of its buffer.
    is_stroke: bool,
    is_solid: bool,
    compare: CompareFunction,
}

const SKIN: Recipe = Recipe {
    vertex: "skin_vertex",
    fragment: Some("skin_fragment"),
    attributes: &[3, 3, 3, 2],
    groups: 3,
    is_stroke: false,
    is_solid: true,
    compare: CompareFunction::Less,
};
const STROKES: Recipe = Recipe {
    vertex: "stroke_vertex",
    fragment: Some("mark_fragment"),
    attributes: &[3, 3, 1, 4],
    groups: 1,
    is_stroke: true,
    is_solid: false,
    compare: CompareFunction::Less,
};

impl Pipelines {
    pub fn new(gpu: &Context, samples: u32) -> Self {
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let image = [
            texture(wgpu::TextureSampleType::Float { filterable: true }),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let layouts = [&[uniform][..], &[texture(wgpu::TextureSampleType::Depth)], &image].map(|kinds| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
            gpu.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        });
        let shader = gpu.create_shader_module(Some("scene"), include_str!("scene.wgsl"));
        let make = |recipe| pipeline(gpu, &shader, &layouts, samples, recipe);
        let over = Recipe { compare: CompareFunction::Always, ..STROKES };
        Self {
            shadow: make(Recipe { vertex: "shadow_vertex", fragment: None, groups: 1, ..SKIN }),
            level: make(Recipe {
                vertex: "level_vertex",
                fragment: Some("level_fragment"),
                attributes: &[3, 3],
                groups: 2,
                ..SKIN
            }),
            skin: make(SKIN),
            strokes_among: make(STROKES),
            tints: make(Recipe { vertex: "tint_vertex", attributes: &[3, 4], is_stroke: false, ..over }),
            strokes_over: make(over),
            layouts,
        }
    }
}

fn pipeline(
    gpu: &Context,
    module: &wgpu::ShaderModule,
    layouts: &[BindGroupLayout],
    samples: u32,
    recipe: Recipe,
) -> RenderPipeline {
    const FORMATS: [VertexFormat; 4] =
        [VertexFormat::Float32, VertexFormat::Float32x2, VertexFormat::Float32x3, VertexFormat::Float32x4];
    let (mut attributes, mut array_stride) = (Vec::new(), 0);
    for (shader_location, format) in (0..).zip(recipe.attributes.iter().map(|floats| FORMATS[floats - 1])) {
        attributes.push(wgpu::VertexAttribute { format, offset: array_stride, shader_location });
        array_stride += format.size();
    }
    let (step_mode, topology) = match recipe.is_stroke {
        true => (VertexStepMode::Instance, wgpu::PrimitiveTopology::TriangleStrip),
        false => (VertexStepMode::Vertex, wgpu::PrimitiveTopology::TriangleList),
    };
    let groups: Vec<_> = layouts[..recipe.groups].iter().map(Some).collect();
    let layout = gpu.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups,
        immediate_size: 0,
    });
    let targets = [Some(wgpu::ColorTargetState {
        format: Context::render_format(),
        blend: (!recipe.is_solid).then_some(wgpu::BlendState::ALPHA_BLENDING),
        write_mask: wgpu::ColorWrites::ALL,
    })];
    gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(recipe.vertex),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(recipe.vertex),
            buffers: &[Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes: &attributes })],
            compilation_options: Default::default(),
        },
        fragment: recipe.fragment.map(|name| wgpu::FragmentState {
            module,
            entry_point: Some(name),
            targets: &targets,
            compilation_options: Default::default(),
        }),
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: Context::depth_format(),
            depth_write_enabled: Some(recipe.is_solid),
            depth_compare: Some(recipe.compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: if recipe.fragment.is_some() { samples } else { 1 },
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}
