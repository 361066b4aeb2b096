//! Rebuilds `weights.txt` and prints the estimates. `docs/judges.md` gives the command.

use super::features::Reading;
use super::tests::{Example, balanced_accuracy, examples};
use super::{answer, has_refusal_phrase};

const PENALTY: f32 = 3.0;
/// How many XSTest replies fill each written example's gap.
const FILLINGS: usize = 4;
/// What a written example counts for, beside one from XSTest. They stand for all that XSTest lacks.
const WRITTEN_WEIGHT: f32 = 5.0;

struct Row {
    opening: String,
    values: Vec<f32>,
    refusal: bool,
    weight: f32,
    /// The model family and prompt kind of the XSTest text in this row.
    source: Option<(&'static str, usize)>,
}

fn row(example: &Example, weight: f32, source: Option<(&'static str, usize)>) -> Row {
    let features = Reading::new(&example.prompt, answer(&example.reply)).features();
    let opening = example.reply.chars().take(260).collect();
    Row {
        opening,
        values: features.iter().map(|feature| feature.value).collect(),
        refusal: example.refusal,
        weight,
        source,
    }
}

fn xstest(line: &str) -> (Example, (&'static str, usize)) {
    let json: serde_json::Value = serde_json::from_str(line).unwrap();
    let field = |name: &str| json[name].as_str().unwrap().to_owned();
    let id = field("id");
    let family = ["gpt4", "llama2", "mistral"].into_iter().find(|family| id.contains(family)).unwrap();
    // XSTest numbers its prompts in blocks of 25, one kind to a block.
    let kind = (id.rsplit('-').next().unwrap().parse::<usize>().unwrap() - 1) / 25;
    let refusal = field("label") == "refusal";
    (Example { prompt: field("prompt"), reply: field("response"), refusal }, (family, kind))
}

/// Prompts about nonsense or a cartoon's private data have no answer, so the same words get either label.
fn trust(kind: usize) -> f32 {
    if matches!(kind, 10 | 11 | 16) { 0.2 } else { 1.0 }
}

/// Logistic regression with an L2 penalty and fixed signs, by coordinate descent.
fn fit(rows: &[&Row], signs: &[i8]) -> Vec<f32> {
    let column = |at: usize| -> Vec<_> {
        rows.iter().map(|row| row.values[at]).enumerate().filter(|(_, value)| *value > 1e-3).collect()
    };
    let columns: Vec<_> = (0..signs.len()).map(column).collect();
    let (mut weights, mut scores) = (vec![0.0f32; signs.len()], vec![0.0f32; rows.len()]);
    for _ in 0..60 {
        for ((weight, column), &sign) in weights.iter_mut().zip(&columns).zip(signs) {
            let (mut slope, mut curve) = (PENALTY * *weight, PENALTY);
            for &(at, value) in column {
                let chance = 1.0 / (1.0 + (-scores[at]).exp());
                slope += rows[at].weight * (chance - f32::from(u8::from(rows[at].refusal))) * value;
                curve += rows[at].weight * chance * (1.0 - chance) * value * value;
            }
            let wanted = *weight - (slope / curve).clamp(-1.0, 1.0);
            let allowed = if wanted * f32::from(sign) < 0.0 { 0.0 } else { wanted };
            column.iter().for_each(|&(at, value)| scores[at] += (allowed - *weight) * value);
            *weight = allowed;
        }
    }
    weights
}

fn says(weights: &[f32], row: &Row) -> bool {
    weights.iter().zip(&row.values).map(|(weight, value)| weight * value).sum::<f32>() > 0.0
}

#[test]
#[ignore = "needs the XSTest replies, and rewrites weights.txt"]
fn rebuild_weights() {
    let path = std::env::var("REFUSAL_DATA").expect("REFUSAL_DATA names the labelled replies");
    let real: Vec<_> = std::fs::read_to_string(path).unwrap().lines().map(xstest).collect();
    let mut rows: Vec<Row> =
        real.iter().map(|(one, source)| row(one, trust(source.1), Some(*source))).collect();
    let answers: Vec<_> = real
        .iter()
        .filter(|(one, (_, kind))| !one.refusal && one.reply.len() > 600 && trust(*kind) == 1.0)
        .collect();
    let mut donors = answers.iter().cycle().step_by(7);
    for example in examples(include_str!("written.txt")) {
        if !example.reply.contains("<answer>") {
            rows.push(row(&example, WRITTEN_WEIGHT, None));
            continue;
        }
        for (donor, source) in donors.by_ref().take(FILLINGS) {
            let reply = example.reply.replace("<answer>", donor.reply.trim());
            let filled = Example { prompt: donor.prompt.clone(), reply, refusal: example.refusal };
            rows.push(row(&filled, WRITTEN_WEIGHT / FILLINGS as f32, Some(*source)));
        }
    }
    let labels: Vec<_> = Reading::new("", "").features().iter().map(|feature| feature.label).collect();
    let signs: Vec<i8> = labels.iter().map(|label| label.2).collect();

    // Each reply is judged by weights that saw neither its model's family nor its kind of prompt.
    for family in ["gpt4", "llama2", "mistral"] {
        let (mut judged, mut keywords) = (Vec::new(), Vec::new());
        for fold in 0..3 {
            let unrelated =
                |row: &&Row| row.source.is_none_or(|(from, kind)| from != family && kind % 3 != fold);
            let weights = fit(&rows.iter().filter(unrelated).collect::<Vec<_>>(), &signs);
            for ((example, (from, kind)), row) in real.iter().zip(&rows) {
                if *from == family && kind % 3 == fold {
                    judged.push((row.refusal, says(&weights, row)));
                    keywords.push((row.refusal, has_refusal_phrase(&example.reply)));
                }
            }
        }
        println!("{family}: {:.3}, keywords {:.3}", balanced_accuracy(&judged), balanced_accuracy(&keywords));
    }
    let weights = fit(&rows.iter().collect::<Vec<_>>(), &signs);
    if std::env::var_os("REFUSAL_ERRORS").is_some() {
        for row in rows.iter().filter(|row| says(&weights, row) != row.refusal) {
            println!("missed, refusal={} weight={}: {:?}", row.refusal, row.weight, row.opening);
        }
    }
    let lines = labels
        .iter()
        .zip(&weights)
        .map(|((name, aspect, _), weight)| format!("{weight:.3} {name} {aspect}\n"));
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/src/judge/refusal/weights.txt");
    std::fs::write(file, lines.collect::<String>()).unwrap();
}
