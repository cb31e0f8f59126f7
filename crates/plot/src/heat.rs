//! A belief as a heat map.

use belief::Belief;
use survey::{Bounds, Level, Point, Window};

use crate::{Ink, Mark};

const CELLS: usize = 128;
/// Each shade is the smallest area that holds this share of the level's probability.
const SHADES: [f64; 4] = [0.25, 0.5, 0.75, 0.95];

/// The shades of `belief` on `level` within `area`, the widest first.
pub(crate) fn heat_map(belief: &Belief, level: &Level, area: Window) -> Vec<Mark> {
    let Some(level) = belief.cells().iter().position(|cell| cell.level == *level) else {
        return Vec::new();
    };
    let cells = belief.heat_map(level, area, CELLS);
    let total = belief.shares()[level];
    let mut falling = cells.clone();
    falling.sort_by(|a, b| b.total_cmp(a));
    let side = 2.0 * area.radius / CELLS as f64;
    let corner = |column: f64, row: f64| {
        Point::new(
            area.centre.x - area.radius + column * side,
            area.centre.y - area.radius + row * side,
        )
    };
    let shade = |(step, share): (usize, f64)| {
        // Nearly empty cells stay blank, even if the rest hold less than the share.
        let mut sum = 0.0;
        let mut least = f64::INFINITY;
        for &cell in falling.iter().take_while(|&&cell| cell > 1e-4 * falling[0]) {
            if sum < share * total {
                (sum, least) = (sum + cell, cell);
            }
        }
        let mut runs = Vec::new();
        for (row, cells) in cells.chunks(CELLS).enumerate() {
            let row = row as f64;
            let mut column = 0.0;
            for run in cells.chunk_by(|a, b| (*a >= least) == (*b >= least)) {
                let end = column + run.len() as f64;
                // Rows overlap a little, or hairlines would show between them.
                runs.extend((run[0] >= least).then(|| Bounds {
                    min: corner(column, row - 0.2),
                    max: corner(end, row + 1.2),
                }));
                column = end;
            }
        }
        Mark::cells(&format!("likeliest {:.0}%", 100.0 * share), Ink::Heat(step), runs)
    };
    SHADES.into_iter().enumerate().rev().map(shade).collect()
}
