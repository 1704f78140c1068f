//! Colours, type and spacing, for the dark and the light theme.

use egui::{Color32, Context, CornerRadius, FontId, Shadow, Stroke, Style, TextStyle, Ui, vec2};

use crate::signal::settings::Theme;

pub struct Colors {
    /// Behind the plots and their axes.
    pub canvas: Color32,
    /// Inside a plot.
    pub plot: Color32,
    pub panel: Color32,
    pub control: Color32,
    pub border: Color32,
    pub grid: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub error: Color32,
    /// For curves that must be told apart, in the order of use.
    pub series: [Color32; 6],
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

const DARK: Colors = Colors {
    canvas: hex(0x12151a),
    plot: hex(0x0a0c10),
    panel: hex(0x1a1e25),
    control: hex(0x2a303a),
    border: hex(0x323945),
    grid: hex(0x1e232c),
    text: hex(0xd3d9e2),
    strong: hex(0xffffff),
    weak: hex(0x939daf),
    accent: hex(0x4cc2ff),
    good: hex(0x62d68f),
    warning: hex(0xffc257),
    error: hex(0xff7373),
    series: [hex(0x4cc2ff), hex(0xffb454), hex(0x62d68f), hex(0xe58cff), hex(0xff8080), hex(0xc9d1d9)],
};

const LIGHT: Colors = Colors {
    canvas: hex(0xf7f8fa),
    plot: hex(0xffffff),
    panel: hex(0xeceef2),
    control: hex(0xd9dde5),
    border: hex(0xc0c6d1),
    grid: hex(0xe6e9ee),
    text: hex(0x1c222b),
    strong: hex(0x000000),
    weak: hex(0x4f5969),
    accent: hex(0x0a6ebd),
    good: hex(0x1a7f45),
    warning: hex(0x9a5b00),
    error: hex(0xc62828),
    series: [hex(0x0a6ebd), hex(0xd2691e), hex(0x1a7f45), hex(0x8e3bb5), hex(0xc62828), hex(0x4f5969)],
};

impl Colors {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub fn named(theme: Theme) -> &'static Self {
        if theme == Theme::Dark { &DARK } else { &LIGHT }
    }
}

/// The type of ticks and of labels inside plots.
pub fn plot_font() -> FontId {
    FontId::proportional(11.5)
}

/// Gives a context both themes.
pub fn install(ctx: &Context) {
    ctx.style_mut_of(egui::Theme::Dark, |style| restyle(style, &DARK));
    ctx.style_mut_of(egui::Theme::Light, |style| restyle(style, &LIGHT));
}

pub fn choose(ctx: &Context, theme: Theme) {
    ctx.set_theme(match theme {
        Theme::Dark => egui::Theme::Dark,
        Theme::Light => egui::Theme::Light,
    });
}

fn restyle(style: &mut Style, colors: &Colors) {
    style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
    style.text_styles.insert(TextStyle::Heading, FontId::proportional(16.0));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(7.0, 2.0);
    style.spacing.interact_size.y = 21.0;
    style.spacing.slider_rail_height = 4.0;
    style.spacing.tooltip_width = 340.0;
    style.spacing.combo_height = 460.0;

    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill) = (colors.panel, colors.panel);
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (colors.plot, colors.canvas);
    (visuals.warn_fg_color, visuals.error_fg_color) = (colors.warning, colors.error);
    (visuals.weak_text_color, visuals.hyperlink_color) = (Some(colors.weak), colors.accent);
    visuals.window_stroke = Stroke::new(1.0, colors.border);
    visuals.popup_shadow =
        Shadow { offset: [0, 3], blur: 10, spread: 0, color: Color32::from_black_alpha(60) };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.selection.bg_fill = colors.panel.lerp_to_gamma(colors.accent, 0.3);
    visuals.selection.stroke = Stroke::new(1.0, colors.strong);
    visuals.slider_trailing_fill = true;
    visuals.indent_has_left_vline = false;

    let lit = colors.control.lerp_to_gamma(colors.text, 0.12);
    let widgets = &mut visuals.widgets;
    for (widget, fill, edge, text) in [
        (&mut widgets.noninteractive, colors.panel, Stroke::new(1.0, colors.border), colors.text),
        (&mut widgets.inactive, colors.control, Stroke::NONE, colors.text),
        (&mut widgets.hovered, lit, Stroke::NONE, colors.strong),
        (&mut widgets.active, lit, Stroke::new(1.0, colors.accent), colors.strong),
        (&mut widgets.open, lit, Stroke::NONE, colors.strong),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, edge);
        (widget.fg_stroke.color, widget.corner_radius, widget.expansion) = (text, CornerRadius::same(4), 0.0);
    }
}
