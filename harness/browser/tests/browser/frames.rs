//! AppBlocks and `html-view`s in a live page.

use crate::support::{Preview, User};

#[test]
#[ignore = "needs Chromium"]
fn an_app_block_runs_follows_its_bindings_and_theme_and_sets_its_height() {
    let mut preview = Preview::beginning_with(
        r#"{@body const [count, setCount] = DIL.useState(2)}
{@body const [seen, see] = DIL.useState("")}
<AppBlock title="Counter" bind={{count, setCount, see}}>
<button id="more" style="display:block;width:100%">More</button>
<script>
const load = Math.random();
let last;
function tell() {
  const now = `app ${__bindings.count} in ${getComputedStyle(document.body).color}, load ${load}`;
  if (__bindings.see && now !== last) __bindings.see(last = now);
}
__effect(() => { more.style.height = `${__bindings.count * 100}px`; tell(); });
setInterval(tell, 50);
more.onclick = () => __bindings.setCount(__bindings.count + 1);
</script>
</AppBlock>

Count {count}.

<caption>{seen}</caption>

"#,
    );
    let user = User::at(&preview.url);
    let seen = || user.ask::<String>("$('[data-d-component=caption]').textContent");
    let has_height =
        |least: u32| user.wait(&format!("Math.floor($('iframe').offsetHeight / 100) * 100 === {least}"));
    user.sees("app 2 in rgb");
    has_height(200);
    let first = seen();

    user.click("iframe");
    user.sees("Count 3.");
    user.sees("app 3 in rgb");
    has_height(300);

    preview.write("Twice is {count * 2}.");
    user.sees("Twice is 6.");
    assert_eq!(seen(), first.replace("app 2", "app 3"), "a recompile must not load the app again");

    let (light, load) = first.split_once(" in ").and_then(|(_, rest)| rest.split_once(", load")).unwrap();
    user.click("label:has(#dark)");
    user.wait(&format!("!$('main').textContent.includes('{light}')"));
    assert!(seen().ends_with(load));
}

#[test]
#[ignore = "needs Chromium"]
fn a_messenger_carries_events_and_commands_both_ways() {
    let preview = Preview::beginning_with(
        r#"{@body const [log, setLog] = DIL.useState([])}
{@body const add = line => setLog(old => [...new Set([...old, line])].sort())}
{@body const messenger = DIL.useDILMessenger({commands: {double: n => n * 2}})}
{@body const started = DIL.useEffect(() => {
  messenger.emit("greet", "early");
  messenger.commands.shout("tea").then(add);
  messenger.commands.absent().catch(() => add("refused"));
  return messenger.on("note", add);
}, [])}
{@body const html = `<script>
  const messenger = new DILMessenger({commands: {shout: text => text.toUpperCase()}});
  messenger.on("greet", text => messenger.emit("note", "heard " + text));
  messenger.commands.double(21).then(n => messenger.emit("note", "got " + n));
</script>`}
<html-view html={html} messenger={messenger} />

{log.join(", ")}.
"#,
    );
    User::at(&preview.url).sees("TEA, got 42, heard early, refused.");
}
