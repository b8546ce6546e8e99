//! Printing windows.

use porpoise_syntax::ast::{NamedWindow, Over, Window};

use super::{Canonical, joined};

impl Canonical<'_> {
    pub(super) fn over(&self, over: Option<&Over>) -> String {
        match over {
            None => String::new(),
            Some(Over::Named(name)) => format!(" OVER {name}"),
            Some(Over::Window(window)) => format!(" OVER {} ", self.window(window)),
        }
    }

    pub(super) fn named_windows(&self, windows: &[NamedWindow]) -> String {
        let list = joined(windows, ", ", |it| {
            format!("{} AS {} ", it.name, self.window(&it.window))
        });
        if windows.is_empty() {
            list
        } else {
            format!(" window {list}")
        }
    }

    fn window(&self, window: &Window) -> String {
        let mut parts = Vec::from_iter(window.base.iter().map(|base| format!("{base} ")));
        if !window.partition_by.is_empty() {
            parts.push(format!("PARTITION BY {} ", self.list(&window.partition_by)));
        }
        if !window.order_by.is_empty() {
            parts.push(self.order("ORDER BY ", &window.order_by) + " ");
        }
        parts.extend(window.frame.iter().map(ToString::to_string));
        format!("({})", parts.concat())
    }
}
