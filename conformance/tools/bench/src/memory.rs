//! The peak resident memory of this process, on Linux.

use std::fs;

/// Measures how far the peak has risen since it was made.
pub struct PeakMemory {
    before: f64,
}

impl PeakMemory {
    pub fn start() -> Option<Self> {
        // This sets the peak back to what is held now.
        fs::write("/proc/self/clear_refs", "5").ok()?;
        Some(Self { before: peak()? })
    }

    /// In MB.
    pub fn peak(&self) -> Option<f64> {
        Some(peak()? - self.before)
    }
}

fn peak() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
