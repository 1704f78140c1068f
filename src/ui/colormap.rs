//! From levels to colours.

use egui::{Color32, Mesh, Rect, Ui, pos2};

use crate::signal::settings::{Colormap, DbRange};
use crate::signal::units::power_to_db;

/// A table is indexed by the upper half of a power's bits, in steps of 0.03 dB at most.
const DROPPED_BITS: u32 = 16;
const BAR_STEPS: u32 = 64;

/// The colour at a fraction of the way from the lowest level to the highest.
pub fn color(map: Colormap, fraction: f64) -> Color32 {
    let fraction = fraction.clamp(0.0, 1.0);
    let gradient = match map {
        Colormap::Inferno => colorous::INFERNO,
        Colormap::Magma => colorous::MAGMA,
        Colormap::Viridis => colorous::VIRIDIS,
        Colormap::Cividis => colorous::CIVIDIS,
        Colormap::Turbo => colorous::TURBO,
        Colormap::Gray => return Color32::from_gray((fraction * 255.0).round() as u8),
    };
    let colorous::Color { r, g, b } = gradient.eval_continuous(fraction);
    Color32::from_rgb(r, g, b)
}

/// The colour of every power, looked up without a logarithm.
pub struct Palette {
    pub map: Colormap,
    pub range: DbRange,
    colors: Box<[Color32; 1 << DROPPED_BITS]>,
}

impl Palette {
    pub fn new(map: Colormap, range: DbRange) -> Self {
        let shades: Vec<Color32> = (0..=255).map(|shade| color(map, f64::from(shade) / 255.0)).collect();
        let mut colors: Box<[Color32; 1 << DROPPED_BITS]> = Box::new([shades[255]; _]);
        for (index, color) in (0..f32::INFINITY.to_bits() >> DROPPED_BITS).zip(colors.iter_mut()) {
            let middle = f32::from_bits(index << DROPPED_BITS | 1 << (DROPPED_BITS - 1));
            let fraction = (power_to_db(middle.into()) - range.low_db) / (range.high_db - range.low_db);
            *color = shades[usize::from((fraction * 255.0 + 0.5) as u8)];
        }
        Self { map, range, colors }
    }

    #[inline]
    pub fn of_power(&self, power: f32) -> Color32 {
        self.colors[(power.to_bits() >> DROPPED_BITS) as usize]
    }
}

/// Fills `rect` with the colours of the fractions from 0, at the bottom, to 1.
pub fn bar(ui: &Ui, rect: Rect, color: impl Fn(f64) -> Color32) {
    let mut mesh = Mesh::default();
    for step in 0..=BAR_STEPS {
        let fraction = step as f32 / BAR_STEPS as f32;
        for x in [rect.left(), rect.right()] {
            mesh.colored_vertex(pos2(x, rect.bottom() - fraction * rect.height()), color(fraction.into()));
        }
    }
    for first in 0..2 * BAR_STEPS {
        mesh.add_triangle(first, first + 1, first + 2);
    }
    ui.painter().add(mesh);
}
