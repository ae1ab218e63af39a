//! What is written over the scene, and where.

use physics_api::AnyWorld;
use physics_api::glam::Vec2;

use super::canvas::{BAD, BRIGHT, CELL, Canvas, FAINT, NOTABLE, PLAIN, Row, fitted, row, wrapped};
use super::input::HELP;
use super::{Interface, reports};
use crate::session::{Frame, KEPT_STEPS};
use crate::tools::Avatar;

/// The widths of the panels on the left, in characters.
const STATUS_COLUMNS: usize = 44;
const TIMES_COLUMNS: usize = 34;
const GRAPH_ROWS: usize = 3;

impl Interface {
    pub fn paint(&self) -> Canvas {
        let mut canvas = Canvas { size: self.camera.size, primitives: Vec::new() };
        if let Some(menu) = &self.menu {
            menu.paint(&mut canvas);
            return canvas;
        }
        if self.shows_panels {
            canvas.panel(Vec2::ZERO, self.status());
            canvas.panel(Vec2::X, self.help());
            if let Some(frame) = self.frame() {
                self.paint_times(&mut canvas, frame);
            }
            let rows = self.messages(canvas.columns_beside(TIMES_COLUMNS));
            canvas.panel(Vec2::ONE, rows);
        }
        if let Some(failure) = &self.open.failure {
            let mut rows = wrapped(failure, canvas.columns_beside(0).min(70), BAD);
            rows.push(row("R tries again, and O opens something else.", FAINT));
            canvas.panel(Vec2::splat(0.5), rows);
        }
        canvas
    }

    /// The state in one line, with the position of what the player controls or holds.
    pub(super) fn state(&self) -> String {
        let name = self.open.subject.name();
        let Some(frame) = self.frame() else { return format!("{name} has not started") };
        let Frame { backend, steps, bodies, .. } = frame;
        let mut state = format!("{name} on {backend}: step {steps}, {bodies} bodies");
        if let Some(avatar_status) = &frame.avatar_status {
            state += &format!(", player at {:.2}", avatar_status.pose.position);
        }
        if let Some([point, _]) = frame.grip {
            state += &format!(", holding at {point:.2}");
        }
        state
    }

    fn status(&self) -> Vec<Row> {
        let mut rows = wrapped(&self.open.subject.name(), STATUS_COLUMNS, BRIGHT);
        rows.extend(wrapped(self.open.subject.description(), STATUS_COLUMNS, FAINT));
        let Some(frame) = self.frame() else {
            if self.open.failure.is_none() && self.open.verdict.is_none() {
                rows.push(row("Loading...", NOTABLE));
            }
            return rows;
        };
        let Frame { steps, time, bodies, awake, joints, scene, .. } = *frame;
        let world = if scene > 0 { format!("world {}, ", scene + 1) } else { String::new() };
        let mut clock = row(format!("{world}step {steps}, {time:.2} s"), PLAIN);
        match self.setup.view.speed {
            1.0 => {}
            speed @ 1.0.. => clock.push((format!("  ×{speed}"), NOTABLE)),
            speed => clock.push((format!("  ×1/{}", 1.0 / speed), NOTABLE)),
        }
        if self.setup.view.paused {
            clock.push(("  paused".to_owned(), NOTABLE));
        }
        rows.push(clock);
        rows.push(row(format!("bodies {bodies}, awake {awake}, joints {joints}"), PLAIN));
        if let Some(avatar_status) = &frame.avatar_status {
            let keys = match avatar_status.avatar {
                Avatar::Vehicle(_) => "WASD drive, Space handbrake",
                Avatar::Character(_) => "WASD walk, Shift run, Space jump, C crouch",
            };
            rows.extend([row(&avatar_status.summary, NOTABLE), row(keys, FAINT)]);
        }
        rows
    }

    fn help(&self) -> Vec<Row> {
        let shown = if self.shows_help { HELP } else { &[("H", "help")] };
        let columns = shown.iter().map(|(keys, _)| keys.len() + 2).max().unwrap_or(0);
        let line = |&(keys, effect): &(&str, &str)| {
            vec![(fitted(keys, columns), NOTABLE), (effect.to_owned(), PLAIN)]
        };
        shown.iter().map(line).collect()
    }

    fn messages(&self, columns: usize) -> Vec<Row> {
        let notices = self.notices.iter().flat_map(|(text, _)| wrapped(text, columns, NOTABLE));
        let most_rows = (0.45 * self.camera.size.y / CELL.y) as usize;
        let verdict =
            self.open.verdict.iter().flat_map(|it| reports::verdict(it, columns, most_rows));
        notices.chain(verdict).collect()
    }

    /// Each engine's figures, over a bar for each recent step.
    fn paint_times(&self, canvas: &mut Canvas, frame: &Frame) {
        // Times with assertions are not those that a game would see.
        let heading = if cfg!(debug_assertions) { "ms, debug build" } else { "ms a step" };
        let mut rows = vec![row(format!("{heading:16}{:>8}{:>10}", "mean", "worst"), FAINT)];
        for (place, &backend) in AnyWorld::BACKENDS.iter().enumerate() {
            let marker = if backend == frame.backend { '»' } else { ' ' };
            let figures =
                frame.times.figures(backend).map(|pair| pair.map(|it| format!("{it:.3}")));
            let [mean, worst] = figures.unwrap_or_else(|| ["-", "-"].map(str::to_owned));
            let color = if backend == frame.backend { BRIGHT } else { FAINT };
            let name = format!("{marker} {} {backend:10}", place + 1);
            rows.push(vec![
                (name, engine_color(backend)),
                (format!("{mean:>10}{worst:>10}"), color),
            ]);
        }
        let stages = frame.times.stages.iter().filter(|_| self.setup.view.profiling);
        rows.extend(
            stages.map(|(name, time)| row(format!("{}{time:>8.3}", fitted(name, 16)), PLAIN)),
        );
        // One stall should not flatten all the other bars.
        let mut sorted: Vec<_> = frame.times.recent.iter().map(|&(_, time)| time).collect();
        sorted.sort_by(f32::total_cmp);
        let top = 1.3 * sorted.get(sorted.len() * 95 / 100).unwrap_or(&0.0).max(1e-3);
        rows.extend(vec![Row::new(); GRAPH_ROWS]);
        let rate = format!("{:.0} fps", 1.0 / self.frame_time);
        rows.push(row(format!("{:26}{rate:>8}", format!("0 to {top:.3} ms")), FAINT));

        let foot = canvas.panel(Vec2::Y, rows) - 2.0 * Vec2::Y;
        let bar = Vec2::new(2.0, CELL.y * GRAPH_ROWS as f32 - 8.0);
        let graph = bar * Vec2::new(KEPT_STEPS as f32, 1.0);
        canvas.fill(foot - graph.y * Vec2::Y, graph, [255, 255, 255, 16]);
        for (place, &(backend, time)) in frame.times.recent.iter().enumerate() {
            let size = bar.with_y((bar.y * time / top).clamp(1.0, bar.y));
            canvas.fill(
                foot + Vec2::new(bar.x * place as f32, -size.y),
                size,
                engine_color(backend),
            );
        }
    }
}

fn engine_color(backend: &str) -> super::Color {
    match backend {
        "native" => [110, 215, 170, 255],
        "rapier" => [255, 160, 95, 255],
        _ => [175, 160, 255, 255],
    }
}
