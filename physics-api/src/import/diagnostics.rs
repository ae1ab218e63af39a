//! The warnings and unsupported features of a file, collected so that one run reports them all.

use super::{ImportErrorKind, Missing, Node, Warning};

#[derive(Default)]
pub struct Diagnostics {
    warnings: Vec<Warning>,
    missing: Vec<Missing>,
}

impl Diagnostics {
    /// Notes that something was ignored or approximated.
    pub fn warn(&mut self, node: &Node, message: impl Into<String>) {
        self.warnings.push(Warning::new(Some(node.clone()), message.into()));
    }

    /// Likewise for something that belongs to no node.
    pub fn warn_of_file(&mut self, message: impl Into<String>) {
        self.warnings.push(Warning::new(None, message.into()));
    }

    /// Notes that `node` needs `what`, which this version does not support.
    pub fn unsupported(&mut self, node: &Node, what: &'static str) {
        match self.missing.iter_mut().find(|missing| missing.what == what) {
            Some(missing) if missing.nodes.last() == Some(node) => {}
            Some(missing) => missing.nodes.push(node.clone()),
            None => self.missing.push(Missing { what, nodes: vec![node.clone()] }),
        }
    }

    /// Fails if the file needs something unsupported.
    pub fn check_complete(&self) -> Result<(), ImportErrorKind> {
        if self.missing.is_empty() {
            return Ok(());
        }
        Err(ImportErrorKind::Unsupported(self.missing.clone()))
    }

    /// The sorted warnings, unless the file needs something unsupported.
    pub fn finish(mut self) -> Result<Vec<Warning>, ImportErrorKind> {
        self.check_complete()?;
        self.warnings.sort_by_key(Warning::node_index);
        self.warnings.dedup();
        Ok(self.warnings)
    }
}
