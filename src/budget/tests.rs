use futures_util::FutureExt;

use super::*;

fn budget(limits: &str, folder: &std::path::Path) -> Budget {
    Budget::new(&serde_json::from_str(limits).unwrap(), folder, None)
}

fn tokens(output_tokens: u64) -> Spend {
    Spend { output_tokens, ..BARE_REQUEST }
}

#[tokio::test]
async fn a_call_waits_for_what_another_gives_back() {
    let budget = budget(r#"{"tokens": 100}"#, "".as_ref());
    let first = budget.reserve(tokens(80)).await.unwrap();
    let mut second = Box::pin(budget.reserve(tokens(80)));
    assert!((&mut second).now_or_never().is_none());
    first.settle(tokens(20));
    drop(second.await.unwrap());
    assert_eq!((budget.spend().tokens(), budget.refusal()), (100, None));
    assert!(budget.reserve(tokens(1)).await.is_err());
}

#[tokio::test]
async fn a_call_that_uses_more_than_was_left_spends_the_budget() {
    let budget = budget(r#"{"tokens": 100}"#, "".as_ref());
    budget.reserve(tokens(10)).await.unwrap().settle(tokens(101));
    assert!(budget.refusal().unwrap().contains("limits.tokens"));
}

#[tokio::test(flavor = "multi_thread")]
async fn tasks_with_budgets_of_their_own_share_a_ceiling_to_the_cent() {
    let folder = tempfile::tempdir().unwrap();
    let tasks = (0..8).map(|_| {
        let budget = budget(r#"{"ceiling": {"usd": 0.3}}"#, folder.path());
        tokio::spawn(async move {
            while budget.reserve(Spend { usd: 0.01, ..BARE_REQUEST }).await.is_ok() {}
            budget.spend().requests
        })
    });
    let sent = futures_util::future::try_join_all(tasks).await.unwrap();
    assert_eq!(sent.iter().sum::<u64>(), 30);
}

#[tokio::test]
async fn a_ceiling_file_that_is_not_ours_stops_all_calls_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(CEILING_FILE);
    for (text, cause) in [("{\"vers", "delete it"), ("7", "delete it"), ("{\"version\":2}", "newer")] {
        std::fs::write(&path, text).unwrap();
        let budget = budget(r#"{"ceiling": {"requests": 9}}"#, folder.path());
        assert!(budget.reserve(tokens(1)).await.err().unwrap().message.contains(cause));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn each_turn_comes_one_gap_after_the_last() {
    let hour = Duration::from_secs(3600);
    let pace = Pace::new(Some(crate::config::Rate(hour)));
    let first = pace.take_turn().unwrap();
    assert_eq!([pace.take_turn(), pace.take_turn()], [Some(first + hour), Some(first + 2 * hour)]);
}
