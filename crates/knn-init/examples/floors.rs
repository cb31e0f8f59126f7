//! Locates scans in a simulated building, and votes on their floors.

use survey::{Score, Simulation};

fn main() -> Result<(), knn_init::Error> {
    let building = Simulation::default();
    let train = building.survey(2000, 1);
    let test = building.survey(300, 2);
    let model = knn_init::Settings::default().fit_survey(&train)?;

    let mut pairs = Vec::new();
    let mut right_floor = 0;
    for record in &test.records {
        let Some(neighbours) = model.neighbours(&record.scan)? else { continue };
        pairs.push((Some(neighbours.position()), record.position));
        let level = neighbours.vote(|row| &train.records[row].level);
        right_floor += usize::from(*level == record.level);
    }
    let score = Score::of(pairs);
    let error = score.mean().unwrap_or(f64::NAN);
    println!("mean error {error:.2} m; right floor for {right_floor} of {} scans", score.scans());
    Ok(())
}
