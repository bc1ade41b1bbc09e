//! Draws the level, skins and marks. kiss3d's own materials cannot cut a level away, so this has its own shader.

use std::ops::Range;
use std::sync::Arc;

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec3, Vec4};
use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;
use legwork_model::Image;
use legwork_preview::Picture;
use legwork_surface::Level;
use wgpu::{BindGroup, BindingResource, BufferUsages, RenderPass, TextureUsages};

use super::pipelines::Pipelines;
use crate::camera::Camera;
use crate::overlays::{self, Switches};
use crate::skin::Skins;
use crate::{Show, Viewer};

/// What distance fades to, and what shows where there is no level. Linear.
pub(super) const HAZE: [f32; 3] = [0.74, 0.79, 0.86];
/// Texels along a side of the shadow map.
const SHADOW_MAP: u32 = 1024;
/// How far below an actor its shadow reaches, in its radii: not as far as the storey below.
const SHADOW_REACH: f32 = 2.5;
/// Half the side of the floor that stands in for no level, in metres.
const ENDLESS: f32 = 2000.0;

/// Numbers on the GPU that are replaced often.
struct Store {
    buffer: wgpu::Buffer,
    count: u32,
}

impl Store {
    fn new(gpu: &Context, bytes: u64) -> Self {
        let usage =
            BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Self { buffer: gpu.create_buffer_simple(None, bytes, usage), count: 0 }
    }

    fn fill<T: bytemuck::Pod>(&mut self, gpu: &Context, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        if bytes.len() as u64 > self.buffer.size() {
            *self = Self::new(gpu, (bytes.len() as u64 * 5 / 4).next_multiple_of(4));
        }
        gpu.write_buffer(&self.buffer, 0, bytes);
        self.count = items.len() as u32;
    }
}

pub(super) struct Painter {
    gpu: Context,
    pipelines: Pipelines,
    uniforms: (Store, BindGroup),
    shadows: (wgpu::TextureView, BindGroup),
    white: BindGroup,
    /// The images of the present show. Holding their bytes keeps their address from being reused.
    images: Vec<(Arc<[u8]>, BindGroup)>,
    level: (Store, Option<Arc<Level>>),
    loose: Store,
    vertices: Store,
    corners: Store,
    batches: Vec<(Range<u32>, BindGroup)>,
    among: Store,
    tints: Store,
    over: Store,
    /// All that the stores were last filled from: version, frames made, frame, chosen actor, switches and camera.
    filled: Option<(usize, usize, usize, usize, Switches, Camera)>,
    /// In pixels.
    view: egui::Rect,
}

impl Painter {
    pub fn new(samples: u32) -> Self {
        let gpu = Context::get();
        let (pipelines, store) = (Pipelines::new(&gpu, samples), || Store::new(&gpu, 256));
        let uniforms = store();
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let shadows =
            texture(&gpu, [SHADOW_MAP; 2], Context::depth_format(), usage).create_view(&Default::default());
        let view_group = group(&gpu, &pipelines.layouts[0], [uniforms.buffer.as_entire_binding()]);
        let shadow_group = group(&gpu, &pipelines.layouts[1], [BindingResource::TextureView(&shadows)]);
        Self {
            uniforms: (uniforms, view_group),
            shadows: (shadows, shadow_group),
            white: image_group(&gpu, &pipelines, [1, 1], &[[255; 4]]),
            images: Vec::new(),
            level: (store(), None),
            loose: store(),
            vertices: store(),
            corners: store(),
            batches: Vec::new(),
            among: store(),
            tints: store(),
            over: store(),
            filled: None,
            view: egui::Rect::NOTHING,
            pipelines,
            gpu,
        }
    }

    /// Sends the GPU what has changed. `view` is in points, each of `scale` pixels.
    pub fn prepare(&mut self, viewer: &Viewer, view: egui::Rect, scale: f32) {
        let Some(show) = viewer.show().filter(|_| view.is_positive()) else { return };
        self.view = view * scale;
        self.uniforms.0.fill(&self.gpu, &uniforms(viewer, self.view.size(), scale));
        if !self.level.1.as_ref().is_some_and(|level| Arc::ptr_eq(level, &show.level)) {
            self.level.0.fill(&self.gpu, &fixed_vertices(show));
            self.level.1 = Some(show.level.clone());
        }
        let state = Some((
            viewer.version,
            show.made,
            viewer.frame(),
            viewer.chosen,
            viewer.switches,
            viewer.camera.clone(),
        ));
        if state == self.filled {
            return;
        }
        self.filled = state;
        self.loose.fill(&self.gpu, &flat_vertices(show.loose_triangles(viewer.frame()).into_iter()));
        self.images.retain(|(bytes, _)| Arc::strong_count(bytes) > 1);
        let skins = Skins::of(viewer);
        let marks = overlays::marks(viewer, &skins.left_out);
        self.vertices.fill(&self.gpu, &skins.vertices);
        self.corners.fill(&self.gpu, &skins.corners);
        self.batches =
            skins.batches.into_iter().map(|(corners, image)| (corners, self.image(image))).collect();
        self.among.fill(&self.gpu, &marks.among.0);
        self.tints.fill(&self.gpu, &marks.tints);
        self.over.fill(&self.gpu, &marks.over.0);
        self.cast_shadows();
    }

    fn image(&mut self, image: Option<&Image>) -> BindGroup {
        let Some(image) = image else { return self.white.clone() };
        if let Some((_, group)) = self.images.iter().find(|(bytes, _)| Arc::ptr_eq(bytes, &image.bytes)) {
            return group.clone();
        }
        let upload = |picture: Picture| {
            let texels: Vec<_> = picture.pixels().iter().map(|&[r, g, b]| [r, g, b, u8::MAX]).collect();
            image_group(
                &self.gpu,
                &self.pipelines,
                [picture.width() as u32, picture.height() as u32],
                &texels,
            )
        };
        let group = Picture::from_image(image).map_or_else(|| self.white.clone(), upload);
        self.images.push((image.bytes.clone(), group.clone()));
        group
    }

    fn cast_shadows(&self) {
        let mut encoder = self.gpu.create_command_encoder(Some("shadows"));
        let depth_ops =
            Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
        let map =
            wgpu::RenderPassDepthStencilAttachment { view: &self.shadows.0, depth_ops, stencil_ops: None };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(map),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines.shadow);
        pass.set_bind_group(0, &self.uniforms.1, &[]);
        self.bind_skins(&mut pass);
        pass.draw_indexed(0..self.corners.count, 0, 0..1);
        drop(pass);
        self.gpu.submit([encoder.finish()]);
    }

    fn bind_skins(&self, pass: &mut RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.set_index_buffer(self.corners.buffer.slice(..), wgpu::IndexFormat::Uint32);
    }
}

impl Renderer3d for Painter {
    fn render(&mut self, _: usize, _: &mut dyn Camera3d, pass: &mut RenderPass<'_>, context: &RenderContext) {
        // The window may have shrunk since the panels were laid out.
        let whole = egui::vec2(context.viewport_width as f32, context.viewport_height as f32);
        let view = self.view.intersect(egui::Rect::from_min_size(egui::Pos2::ZERO, whole));
        if !view.is_positive() {
            return;
        }
        pass.set_viewport(view.left(), view.top(), view.width(), view.height(), 0.0, 1.0);
        pass.set_bind_group(0, &self.uniforms.1, &[]);
        pass.set_bind_group(1, &self.shadows.1, &[]);
        pass.set_pipeline(&self.pipelines.skin);
        self.bind_skins(pass);
        for (corners, image) in &self.batches {
            pass.set_bind_group(2, image, &[]);
            pass.draw_indexed(corners.clone(), 0, 0..1);
        }
        let Pipelines { level, strokes_among, tints, strokes_over, .. } = &self.pipelines;
        for (pipeline, store, is_stroke) in [
            (level, &self.level.0, false),
            (level, &self.loose, false),
            (strokes_among, &self.among, true),
            (tints, &self.tints, false),
            (strokes_over, &self.over, true),
        ] {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, store.buffer.slice(..));
            let (corners, instances) = if is_stroke { (4, store.count) } else { (store.count, 1) };
            pass.draw(0..corners, 0..instances);
        }
    }
}

/// The shader's `View`.
fn uniforms(viewer: &Viewer, size: egui::Vec2, scale: f32) -> Vec<[f32; 4]> {
    let (camera, cut) = (&viewer.camera, viewer.cut());
    let (eye, (radius, length)) =
        (camera.eye(), viewer.actor().map_or((1.0, 1.0), |actor| (actor.radius, actor.size)));
    let reach = (camera.distance * 0.9).max(2.0 * radius);
    let from_above = view::look_to_mat4(camera.target() - eye, -cut.up, cut.up.any_orthonormal_vector());
    let shadow = directx::orthographic(-reach, reach, -reach, reach, -2.0 * reach, 2.0 * reach) * from_above;
    // Squares of a round size, a few to a leg.
    let grid = libm::powf(10.0, libm::log10f(length).round()) / 5.0;
    let rows = [
        eye.extend(camera.distance),
        (camera.rotation() * Vec3::new(-0.45, 0.6, 0.66)).extend(grid),
        (cut.centre - eye).extend(cut.radius),
        cut.up.extend((eye - cut.ground).dot(cut.up)),
        Vec4::new(size.x, size.y, scale, SHADOW_REACH * radius / (4.0 * reach)),
        Vec3::from(HAZE).extend(radius),
    ];
    let matrices = [camera.projection(size.x / size.y), shadow];
    matrices.iter().flat_map(Mat4::to_cols_array_2d).chain(rows.map(Vec4::into)).collect()
}

fn fixed_vertices(Show { level, parts, .. }: &Show) -> Vec<[f32; 6]> {
    let corner = |[x, z]: [f32; 2]| Vec3::new(x, 0.0, z) * ENDLESS;
    let floor = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|[x, z]| [[0.0, 0.0], [x, 0.0], [0.0, z]].map(corner));
    let is_empty = level.bounds().is_none() && parts.is_none();
    flat_vertices(
        level.fixed_triangles().map(|(corners, _)| corners).chain(floor.into_iter().filter(|_| is_empty)),
    )
}

fn flat_vertices(triangles: impl Iterator<Item = [Vec3; 3]>) -> Vec<[f32; 6]> {
    let vertices = |[a, b, c]: [Vec3; 3]| {
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        [a, b, c].map(|at| [at.x, at.y, at.z, normal.x, normal.y, normal.z])
    };
    triangles.flat_map(vertices).collect()
}

fn group<const N: usize>(
    gpu: &Context,
    layout: &wgpu::BindGroupLayout,
    resources: [BindingResource<'_>; N],
) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn texture(
    gpu: &Context,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    gpu.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

fn image_group(gpu: &Context, pipelines: &Pipelines, size: [u32; 2], texels: &[[u8; 4]]) -> BindGroup {
    let image = texture(
        gpu,
        size,
        wgpu::TextureFormat::Rgba8UnormSrgb,
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
    );
    let rows =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size[0]), rows_per_image: None };
    gpu.write_texture(image.as_image_copy(), texels.as_flattened(), rows, image.size());
    let sampler = gpu.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    let view = image.create_view(&Default::default());
    group(
        gpu,
        &pipelines.layouts[2],
        [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)],
    )
}
