//! What a reader notes on its way through a file, so that one run tells the user all of it.

use super::{ImportErrorKind, Missing, Node, Warning};

#[derive(Default)]
pub struct Findings {
    warnings: Vec<Warning>,
    missing: Vec<Missing>,
}

impl Findings {
    /// Notes that something was ignored or approximated.
    pub fn warn(&mut self, node: &Node, message: impl Into<String>) {
        self.warnings.push(Warning { node: node.clone(), message: message.into() });
    }

    /// Notes that `node` needs `what`, which this version lacks.
    pub fn lack(&mut self, node: &Node, what: &'static str) {
        match self.missing.iter_mut().find(|missing| missing.what == what) {
            Some(missing) if missing.nodes.last() == Some(node) => {}
            Some(missing) => missing.nodes.push(node.clone()),
            None => self.missing.push(Missing { what, nodes: vec![node.clone()] }),
        }
    }

    /// Fails if something is missing.
    pub fn check_complete(&self) -> Result<(), ImportErrorKind> {
        if self.missing.is_empty() {
            return Ok(());
        }
        Err(ImportErrorKind::Unsupported(self.missing.clone()))
    }

    /// The warnings, unless something is missing.
    pub fn finish(mut self) -> Result<Vec<Warning>, ImportErrorKind> {
        self.check_complete()?;
        self.warnings.sort_by_key(|warning| warning.node.index);
        self.warnings.dedup();
        Ok(self.warnings)
    }
}
