//! Fills egui's triangles in software, so that a picture needs no display and no graphics driver.
//!
//! The same shapes give the same bytes. A pixel belongs to a triangle if its centre does, and to only one of two
//! triangles that share an edge.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, ImageData, Primitive, Vertex};
use egui::{Color32, ColorImage, Rect, TextureFilter, TextureId, TexturesDelta};

/// The textures of one context.
#[derive(Default)]
pub struct Rasteriser(HashMap<TextureId, Texture>);

struct Texture {
    image: Arc<ColorImage>,
    is_smooth: bool,
}

impl Rasteriser {
    /// Takes in the textures that a frame has made, changed and freed.
    pub fn update(&mut self, delta: &mut TexturesDelta) {
        for (id, changes) in delta.set.drain() {
            for change in changes {
                let ImageData::Color(patch) = change.image;
                match (change.pos, self.0.get_mut(&id)) {
                    (Some([left, top]), Some(texture)) => {
                        let image = Arc::make_mut(&mut texture.image);
                        let width = image.width();
                        for (row, pixels) in patch.pixels().chunks(patch.width().max(1)).enumerate() {
                            image.pixels_mut()[(top + row) * width + left..][..pixels.len()]
                                .copy_from_slice(pixels);
                        }
                    }
                    _ => {
                        let is_smooth = change.options.magnification == TextureFilter::Linear;
                        self.0.insert(id, Texture { image: patch, is_smooth });
                    }
                }
            }
        }
        self.0.retain(|id, _| !delta.free.contains(id));
        delta.clear();
    }

    pub fn draw(
        &self,
        primitives: &[ClippedPrimitive],
        size: [usize; 2],
        pixels_per_point: f32,
    ) -> ColorImage {
        let mut image = ColorImage::filled(size, Color32::BLACK);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(texture) = self.0.get(&mesh.texture_id) else { continue };
            let Rect { min, max } = *clip_rect * pixels_per_point;
            let within =
                |from: f32, to: f32, most: usize| from.round() as usize..(to.round() as usize).min(most);
            let clip = [within(min.x, max.x, size[0]), within(min.y, max.y, size[1])];
            for corners in mesh.indices.as_chunks::<3>().0 {
                let vertex = |index: u32| Vertex {
                    pos: mesh.vertices[index as usize].pos * pixels_per_point,
                    ..mesh.vertices[index as usize]
                };
                fill(&mut image, &clip, corners.map(vertex), texture);
            }
        }
        image
    }
}

/// The pixels of `within` whose centres lie from `from` up to `to`.
fn covered(from: f64, to: f64, within: &Range<usize>) -> Range<usize> {
    let first = |edge: f64| ((edge - 0.5).ceil() as usize).min(within.end).max(within.start);
    first(from)..first(to)
}

fn fill(
    image: &mut ColorImage,
    [columns, rows]: &[Range<usize>; 2],
    mut corners: [Vertex; 3],
    texture: &Texture,
) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [a, b, c] = corners.map(|corner| [f64::from(corner.pos.x), f64::from(corner.pos.y)]);
    let area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    let rows = covered(a[1], c[1], rows);
    if !area.is_normal() || rows.is_empty() {
        return;
    }
    // A quantity at the first corner, and its change for a pixel across and a pixel down.
    let plane = |of: &dyn Fn(&Vertex) -> f32| {
        let [at_a, at_b, at_c] = [0, 1, 2].map(|corner| f64::from(of(&corners[corner])));
        let (to_b, to_c) = ((at_b - at_a) / area, (at_c - at_a) / area);
        [at_a, to_b * (c[1] - a[1]) - to_c * (b[1] - a[1]), to_c * (b[0] - a[0]) - to_b * (c[0] - a[0])]
    };
    let uv = [plane(&|corner| corner.uv.x), plane(&|corner| corner.uv.y)];
    let rgba = [0, 1, 2, 3].map(|part| plane(&|corner| corner.color[part].into()));
    let [first, ..] = corners;
    let texel = corners
        .iter()
        .all(|corner| corner.uv == first.uv)
        .then(|| texture.at([first.uv.x.into(), first.uv.y.into()]));
    let tint = corners.iter().all(|corner| corner.color == first.color).then_some(first.color.to_array());
    let width = image.width();
    for row in rows {
        let y = row as f64 + 0.5;
        let crossing =
            |from: [f64; 2], to: [f64; 2]| from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1]);
        let (long, short) = (crossing(a, c), if y < b[1] { crossing(a, b) } else { crossing(b, c) });
        let span = covered(long.min(short), long.max(short), columns);
        let Some(pixels) = image.pixels_mut().get_mut(row * width + span.start..row * width + span.end)
        else {
            continue;
        };
        if let Some(color) = texel.zip(tint).map(|(texel, tint)| multiply(texel, tint)) {
            match color {
                [r, g, b, 255] => pixels.fill(Color32::from_rgb(r, g, b)),
                _ => pixels.iter_mut().for_each(|pixel| blend(pixel, color)),
            }
            continue;
        }
        for (pixel, column) in pixels.iter_mut().zip(span) {
            let here = |[at_a, across, down]: [f64; 3]| {
                at_a + across * (column as f64 + 0.5 - a[0]) + down * (y - a[1])
            };
            let texel = texel.unwrap_or_else(|| texture.at(uv.map(here)));
            match tint.unwrap_or_else(|| rgba.map(|part| (here(part) + 0.5) as u8)) {
                [255, 255, 255, 255] => blend(pixel, texel),
                tint => blend(pixel, multiply(texel, tint)),
            }
        }
    }
}

#[inline]
fn scaled(value: u8, by: u8) -> u8 {
    ((u16::from(value) * u16::from(by) + 127) / 255) as u8
}

#[inline]
fn multiply(a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
    std::array::from_fn(|part| scaled(a[part], b[part]))
}

/// Lays a premultiplied colour over an opaque pixel.
#[inline]
fn blend(pixel: &mut Color32, [r, g, b, alpha]: [u8; 4]) {
    let over = |value: u8, under: u8| {
        if alpha == 255 { value } else { value.saturating_add(scaled(under, 255 - alpha)) }
    };
    *pixel = Color32::from_rgb(over(r, pixel.r()), over(g, pixel.g()), over(b, pixel.b()));
}

impl Texture {
    #[inline]
    fn at(&self, [u, v]: [f64; 2]) -> [u8; 4] {
        let [width, height] = self.image.resolution();
        let texel = |x: i64, y: i64| {
            self.image.pixels()
                [y.clamp(0, height as i64 - 1) as usize * width + x.clamp(0, width as i64 - 1) as usize]
                .to_array()
        };
        let (x, y) = (u * width as f64, v * height as f64);
        if !self.is_smooth {
            return texel(x as i64, y as i64);
        }
        // In 256ths of a texel, so that a glyph reads the same wherever it lies in the atlas.
        let [x, y] = [x, y].map(|place| ((place - 0.5) * 256.0).round() as i64);
        let ([left, top], [across, down]) = ([x >> 8, y >> 8], [x & 255, y & 255]);
        let around = [texel(left, top), texel(left + 1, top), texel(left, top + 1), texel(left + 1, top + 1)];
        let weights =
            [(256 - across) * (256 - down), across * (256 - down), (256 - across) * down, across * down];
        std::array::from_fn(|part| {
            let sum: i64 =
                around.iter().zip(weights).map(|(texel, weight)| i64::from(texel[part]) * weight).sum();
            ((sum + (1 << 15)) >> 16) as u8
        })
    }
}
