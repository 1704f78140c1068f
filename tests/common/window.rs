//! The window, driven as a user would drive it: find a control by its label, click or type, and look.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2, pos2};
use egui_kittest::kittest::NodeT;
pub use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use texscope::engine::session::Input;
use texscope::pipeline::{Pipeline, Workload};
use texscope::signal::Axis;
use texscope::signal::settings::{Backend, Plots, Settings};
use texscope::source::Recording;
use texscope::ui::picture::Rasteriser;
use texscope::ui::{App, PlotArea, Workspace};

/// Long enough for a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Window {
    /// Query it for controls: `window.harness.get_by_label("Fit").click()`, then [`Window::settle`].
    pub harness: Harness<'static, Option<App>>,
    screen: Screen,
}

#[derive(Clone, Default)]
struct Screen(Rc<RefCell<Rasteriser>>);

impl egui_kittest::TestRenderer for Screen {
    fn handle_delta(&mut self, delta: &mut egui::TexturesDelta) {
        self.0.borrow_mut().update(delta);
    }
}

fn role(node: &Node<'_>) -> Role {
    node.accesskit_node().role()
}

impl Window {
    /// With nothing open, on the CPU, 1280 by 800.
    pub fn empty() -> Self {
        Self::with(None, None)
    }

    /// On a given pipeline, and with a folder for the overview cache.
    pub fn with(pipeline: Option<Pipeline>, cache: Option<&Path>) -> Self {
        let mut settings = Settings::default();
        settings.pipeline.backend = Backend::Cpu;
        let pipeline = pipeline.unwrap_or_else(|| Pipeline::new(&settings.pipeline, Workload::Open).unwrap());
        let draw = |ui: &mut egui::Ui, app: &mut Option<App>| app.iter_mut().for_each(|app| app.ui(ui));
        let screen = Screen::default();
        let builder =
            Harness::builder().with_size([1280.0, 800.0]).with_step_dt(0.05).renderer(screen.clone());
        let mut harness = builder.build_ui_state(draw, None);
        let app =
            App::new(&harness.ctx, pipeline, settings.pipeline.clone(), settings, cache.map(Into::into));
        *harness.state_mut() = Some(app);
        let mut window = Self { harness, screen };
        window.settle();
        window
    }

    pub fn showing(recording: Arc<dyn Recording>) -> Self {
        let mut window = Self::empty();
        window.cx().session.adopt(Input::named(&recording.info().name), recording);
        window.settle();
        window
    }

    /// With a path or any other name of an input.
    pub fn opening(name: impl AsRef<std::ffi::OsStr>) -> Self {
        let mut window = Self::empty();
        window.cx().open(Input::named(name.as_ref()));
        window.settle();
        window
    }

    pub fn app(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn cx(&mut self) -> &mut Workspace {
        &mut self.app().cx
    }

    /// From now on, this is what the user chooses in any file dialog.
    pub fn answer_dialogs_with(&mut self, path: impl Into<std::path::PathBuf>) {
        let path = path.into();
        self.cx().ask_for_file = Arc::new(move |_| Ok(Some(path.clone())));
    }

    /// Runs frames until `is_done`.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.harness.step();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    /// Runs frames until all work is done and drawn. The work on a live input never is, so that isn't waited for.
    #[track_caller]
    pub fn settle(&mut self) {
        let mut calm_frames = 0;
        self.until("the window settled", |window| {
            let is_working = if window.cx().nav.is_live() {
                window.cx().session.is_working()
            } else {
                window.app().is_working()
            };
            calm_frames = if is_working { 0 } else { calm_frames + 1 };
            calm_frames >= 3
        });
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        // A row's label comes before the control that it names.
        let control = self.harness.get_all_by_label(label).next_back().unwrap();
        control.scroll_to_me();
        control.click_accesskit();
        self.settle();
    }

    /// Opens the list with this label, and picks the first entry that holds `entry`.
    #[track_caller]
    pub fn choose(&mut self, label: &str, entry: &str) {
        self.click(label);
        self.harness
            .get_all_by_label_contains(entry)
            .find(|node| role(node) == Role::Button)
            .unwrap()
            .click();
        self.settle();
    }

    /// Replaces the text of the field with this label, and presses Enter.
    #[track_caller]
    pub fn type_into(&mut self, label: &str, text: &str) {
        self.harness.get_all_by_label(label).rfind(|node| role(node) != Role::Label).unwrap().focus();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.press(Key::Enter);
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// What is on the screen, once the plots are painted in full.
    pub fn pixels(&mut self) -> egui::ColorImage {
        self.harness.run_steps(12);
        let (ctx, output) = (&self.harness.ctx, self.harness.output());
        let size = ctx.viewport_rect().size() * output.pixels_per_point;
        let primitives = ctx.tessellate(output.shapes.clone(), output.pixels_per_point);
        self.screen.0.borrow().draw(&primitives, [size.x as usize, size.y as usize], output.pixels_per_point)
    }

    /// Whether any label holds this text.
    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// The first plot of a kind.
    #[track_caller]
    pub fn plot(&mut self, kind: Plots) -> PlotArea {
        self.cx().plots().iter().find(|plot| plot.name == kind).expect("no such plot is in sight").clone()
    }

    /// Where these values are on the first plot of a kind, whose axes must be linear.
    #[track_caller]
    pub fn place(&mut self, kind: Plots, x: f64, y: f64) -> Pos2 {
        let plot = self.plot(kind);
        let [left, top, width, height] = plot.rect.map(f64::from);
        let fraction = |[low, high]: [f64; 2], value| Axis::linear(low, high).fraction(value);
        pos2((left + width * fraction(plot.x, x)) as f32, (top + height * (1.0 - fraction(plot.y, y))) as f32)
    }

    pub fn hover(&mut self, pos: Pos2) {
        self.harness.hover_at(pos);
        self.settle();
    }

    pub fn click_at(&mut self, pos: Pos2) {
        self.drag(pos, pos, PointerButton::Primary, Modifiers::NONE);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.queue_drag(from, to, button, modifiers);
        self.settle();
    }

    pub fn queue_drag(&self, from: Pos2, to: Pos2, button: PointerButton, modifiers: Modifiers) {
        for event in [
            Event::ModifiersChanged(modifiers),
            Event::PointerMoved(from),
            Event::PointerButton { pos: from, button, pressed: true, modifiers },
            Event::PointerMoved(from.lerp(to, 0.5)),
            Event::PointerMoved(to),
            Event::PointerButton { pos: to, button, pressed: false, modifiers },
            Event::ModifiersChanged(Modifiers::NONE),
        ] {
            self.harness.event(event);
        }
    }

    /// Turns the wheel by so many points at a place. Upwards is positive.
    pub fn wheel(&mut self, pos: Pos2, points: f32) {
        self.queue_wheel(pos, points, Modifiers::NONE);
        self.harness.run_steps(10);
        self.settle();
    }

    pub fn queue_wheel(&self, pos: Pos2, points: f32, modifiers: Modifiers) {
        self.harness.hover_at(pos);
        self.harness.event(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: Vec2::new(0.0, points),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers,
        });
    }
}
