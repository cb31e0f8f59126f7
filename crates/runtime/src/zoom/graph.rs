use store::Archive;
use survey::{Point, Window};

/// Every window that a search can reach, down to a fraction of the distance between places.
/// Windows far from all surveyed places are left out.
#[derive(Default)]
pub struct Graph {
    /// The first is the whole site; a window comes after all that lead to it.
    pub windows: Vec<Window>,
    /// The windows that each one's moves lead to, and where each one's list ends.
    children: Vec<u32>,
    ends: Vec<u32>,
}

impl Graph {
    /// These `windows`, which [`Self::link`] has yet to join.
    pub fn of(windows: Vec<Window>) -> Self {
        Self { windows, ..Self::default() }
    }

    /// Gives the next window in order its children.
    pub fn link(&mut self, children: impl IntoIterator<Item = u32>) {
        self.children.extend(children);
        self.ends.push(self.children.len() as u32);
    }

    /// The windows that one move from `window` leads to.
    pub fn children(&self, window: u32) -> &[u32] {
        let start = window.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.children[start as usize..self.ends[window as usize] as usize]
    }

    pub(super) fn save(&self, archive: &mut Archive) {
        let windows = self
            .windows
            .iter()
            .flat_map(|window| [window.centre.x, window.centre.y, window.radius]);
        archive.put("graph.windows", &windows.collect::<Vec<_>>());
        archive.put("graph.children", &self.children);
        archive.put("graph.ends", &self.ends);
    }

    /// Reads the windows in the `archive`.
    pub fn load(archive: &Archive) -> Result<Self, store::Error> {
        let numbers: Vec<f64> = archive.get("graph.windows")?;
        let window = |&[x, y, radius]: &[f64; 3]| Window::new(Point::new(x, y), radius);
        let graph = Self {
            windows: numbers.as_chunks().0.iter().map(window).collect(),
            children: archive.get("graph.children")?,
            ends: archive.get("graph.ends")?,
        };
        let count = graph.windows.len() as u32;
        // Every move leads to a later window, so every search ends.
        let leads_on = |window: u32| {
            graph.children(window).iter().all(|child| (window + 1..count).contains(child))
        };
        let sound = numbers.iter().all(|number| number.abs() < 1e14)
            && graph.ends.len() == graph.windows.len()
            && graph.ends.is_sorted()
            && graph.ends.last() == Some(&(graph.children.len() as u32))
            && (0..count).all(leads_on);
        store::Error::unless(sound, "windows").map(|()| graph)
    }
}
