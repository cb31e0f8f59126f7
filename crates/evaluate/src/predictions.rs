//! Anyone's predictions, matched with a survey's scans so that they are judged as a model's answers are.

use std::collections::HashMap;

use runtime::{Fix, Status};
use survey::{Label, Level, Prediction, Spellings, Survey};

use crate::Evaluation;
use crate::summary::Labels;

/// Why predictions cannot be matched with a survey's scans.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unmatched(String);

impl Evaluation {
    /// Matches `predictions` with the scans of `survey`: by name if both have names, and else in order. A
    /// scan that none names counts as not located.
    pub fn of_predictions(survey: Survey, predictions: Vec<Prediction>) -> Result<Self, Unmatched> {
        let mut spellings: [Spellings; 3] = Default::default();
        let mut respell = |level: &Level, room: &Label| {
            let labels = [&level.floor, &level.building, room];
            std::array::from_fn(|kind| spellings[kind].first(labels[kind].clone()))
        };
        for record in &survey.records {
            respell(&record.level, &record.room);
        }
        let fix = |Prediction { answer, radius, floor_probability, unfamiliar, .. }| {
            let [floor, building, room]: [Label; 3] = respell(&answer.level, &answer.room);
            let status = match (answer.position.is_some() || room.is_some(), unfamiliar) {
                (false, _) => Status::NoSignal,
                (_, true) => Status::Unfamiliar,
                _ => Status::Ok,
            };
            let level = Level { building, floor };
            Fix {
                status,
                position: answer.position,
                radius,
                level,
                floor_probability,
                room,
                ..Fix::default()
            }
        };
        let fixes: Vec<Fix> = in_order(&survey, predictions)?.into_iter().map(fix).collect();
        let labels = Labels {
            floor: fixes.iter().any(|fix| fix.level.floor.is_some()),
            building: fixes.iter().any(|fix| fix.level.building.is_some()),
            room: fixes.iter().any(|fix| fix.room.is_some()),
        };
        Ok(Self { survey, fixes, in_training: 0, labels })
    }
}

fn in_order(
    survey: &Survey,
    mut predictions: Vec<Prediction>,
) -> Result<Vec<Prediction>, Unmatched> {
    let scans = survey.records.len();
    // A spreadsheet leaves empty rows at the end.
    while predictions.len() > scans && predictions.last() == Some(&Prediction::default()) {
        predictions.pop();
    }
    let name = |id: &Label| survey::label(id.as_deref()?);
    let ours: Option<Vec<_>> =
        survey.records.iter().map(|record| name(&record.scan.tags.id)).collect();
    let theirs: Vec<_> =
        predictions.iter().filter_map(|prediction| name(&prediction.scan)).collect();
    let Some(ours) = ours.filter(|ours| !theirs.is_empty() && *ours != theirs) else {
        let rows = predictions.len();
        return (rows == scans).then_some(predictions).ok_or_else(|| {
            Unmatched(format!("{rows} predictions for {scans} scans\n  Give a row for each scan, with empty cells if it has no answer; or a column `scan` in both."))
        });
    };
    let mut numbers = HashMap::new();
    if let Some((twice, _)) =
        ours.iter().zip(0..).find(|&(id, number)| numbers.insert(id, number).is_some())
    {
        return Err(Unmatched(format!(
            "the survey has two scans called {twice}\n  Give the predictions in its order."
        )));
    }
    let mut matched = vec![None; scans];
    for prediction in
        predictions.into_iter().filter(|prediction| *prediction != Prediction::default())
    {
        let id =
            name(&prediction.scan).ok_or_else(|| Unmatched("a prediction names no scan".into()))?;
        let unknown = || Unmatched(format!("the survey has no scan called {id}"));
        let number: usize = *numbers.get(&id).ok_or_else(unknown)?;
        if matched[number].replace(prediction).is_some() {
            return Err(Unmatched(format!(
                "scan {id} has two predictions\n  Keep each method and seed in a file of its own."
            )));
        }
    }
    Ok(matched.into_iter().map(Option::unwrap_or_default).collect())
}
