//! What a session does that no scenario can ask for.

use std::time::Duration;

use dil_runtime::{Clock, Error, ErrorKind, Message, MessageKind, Options, Program};
use serde_json::{Value, json};

use crate::{click, counter, pool, root, started, text};

crate::tests![
    state_is_saved_only_if_all_inside_it_is_strict_json,
    new_data_does_not_evaluate_the_code_again,
    static_elements_draw_what_the_engine_would,
    a_messenger_waits_for_its_view,
    a_failed_program_is_not_taken_for_good_when_the_old_one_renders,
    only_a_users_event_can_act,
    the_system_clock_ticks,
    a_pinned_clock_repeats_random_numbers,
    a_prop_that_holds_itself_is_refused,
];

fn new_data_does_not_evaluate_the_code_again() {
    let program = |word: &str| {
        Program::new("let renders=0;DIL.render(()=>DIL.useConstants()[0]+ ++renders)")
            .with_constant_list(&[word.into()])
    };
    let mut session = started(&pool(1), Options::default(), &program("a"));
    session.set_program(&program("b")).unwrap();
    session.set_program(&program("b")).unwrap();
    assert_eq!(text(&session), "b2");
}

fn static_elements_draw_what_the_engine_would() {
    let still = r#"J("row",{"gap":-0.5,"a":"é","b":K["0"],"c":null},K["1"],J("text",null,K["2"],K["9"]),J("divider",null))"#;
    let tree = format!(
        r#"J(__dil.Fragment,null,{still},J("chart",{{data:[J("box",null,{still})]}}),K["1"]&&J("box",null,{still}))"#
    );
    let tree = tree.replace("J(", "__dil.jsx(").replace("K[", "__dilConstants[");
    let code = |first| {
        format!(
            "{first}DIL.render(__dil.jsx(()=>{{const __dilConstants=DIL.useConstants();return {tree};}}));"
        )
    };

    let pool = pool(1);
    // A program that does anything else with `__dil` is run as it is.
    let mut sessions = [code(""), code("void __dil;")].map(|code| (pool.session(Options::default()), code));
    for constants in
        [json!([{"x": [1]}, "one", "two"]), json!([{"x": [1]}, "one", "more"]), json!([null, "", "0"])]
    {
        let [cut, whole] = sessions.each_mut().map(|(session, code)| {
            let update =
                session.set_program(&Program::new(&**code).with_constant_list(constants.as_array().unwrap()));
            assert_eq!(update.unwrap().errors, []);
            // In a prop's value, an absent constant is a hole that only the engine's own element keeps.
            let drawn = json!(session.tree())
                .to_string()
                .replace(",null]", "]")
                .replace(r#""props":null"#, r#""props":{}"#);
            (drawn, session.tree().last_id())
        });
        assert_eq!(cut, whole);
    }
}

fn a_messenger_waits_for_its_view() {
    let program = root(
        "const [log,set]=DIL.useState('',{key:'log'}),add=word=>set(log=>log+word);
        const m=DIL.useDILMessenger({commands:{double:n=>n*2}});
        DIL.useEffect(()=>{m.emit('hello',1);m.commands.ask(2).then(add);return m.on('say',add)},[]);
        return [h('html-view',{messenger:m}),log]",
    );
    let mut session = started(&pool(1), Options::default(), &program);
    let channel = json!(session.tree())[0]["props"]["messenger"]["$messenger"].as_str().unwrap().to_owned();
    let message = |kind, name: &str, data: Value, call| Message {
        channel: channel.clone(),
        kind,
        name: name.into(),
        data,
        call,
    };
    let waiting = [
        message(MessageKind::Event, "hello", json!(1), None),
        message(MessageKind::Command, "ask", json!(2), Some(1)),
    ];
    assert_eq!(session.attach_view(&channel), waiting);

    session.deliver(&message(MessageKind::Reply, "ask", json!("yes "), Some(1))).unwrap();
    session.deliver(&message(MessageKind::Event, "say", json!("hi"), None)).unwrap();
    assert_eq!(text(&session), "yes hi");
    let mut command =
        |name| session.deliver(&message(MessageKind::Command, name, json!(4), Some(7))).unwrap().messages;
    assert_eq!(command("double"), [message(MessageKind::Reply, "double", json!(8), Some(7))]);
    assert_eq!(command("constructor")[0].kind, MessageKind::Failure);
}

fn a_failed_program_is_not_taken_for_good_when_the_old_one_renders() {
    let mut session = started(&pool(1), Options::default(), &counter(""));
    let failing = root("const [,set]=DIL.useState(0,{key:'n'});Promise.resolve(5).then(set);throw 1");
    assert_eq!(session.set_program(&failing).unwrap().errors[0].kind, ErrorKind::Render);
    assert_eq!((text(&session).as_str(), session.program()), ("5", Some(&counter(""))));
}

fn only_a_users_event_can_act() {
    let mut session = started(&pool(1), Options::default(), &counter("GenUI.copy('x')"));
    assert_eq!(session.trigger(2, &[]).unwrap().actions.len(), 1);
    let update = session.call(2, &[]).unwrap();
    assert_eq!((update.actions.len(), update.errors[0].kind), (0, ErrorKind::Refused));
    assert_eq!(session.trigger(3, &[]).unwrap().errors[0].kind, ErrorKind::Handler);
    assert!(matches!(session.fire(1, "onChange", &[]), Err(Error::NoHandler { .. })));
    assert!(click(&mut session, 0, 1).state_changed && !click(&mut session, 0, 0).state_changed);
}

fn the_system_clock_ticks() {
    let mut session = started(&pool(1), Options::default(), &root("return DIL.useNow(true,50)"));
    assert_eq!(session.interval(), Some(Duration::from_millis(50)));
    let before: u64 = text(&session).parse().unwrap();
    std::thread::sleep(Duration::from_millis(60));
    session.advance(Duration::ZERO).unwrap();
    assert!(text(&session).parse::<u64>().unwrap() >= before + 50);
    session.set_program(&counter("")).unwrap();
    assert_eq!(session.interval(), None);
}

fn a_pinned_clock_repeats_random_numbers() {
    let pool = pool(1);
    let draw =
        |clock| text(&started(&pool, Options { clock, ..Options::default() }, &root("return Math.random()")));
    assert_eq!(draw(Clock::Pinned(0)), draw(Clock::Pinned(0)));
    assert_ne!(draw(Clock::System), draw(Clock::System));
}

fn a_prop_that_holds_itself_is_refused() {
    let mut session = started(&pool(1), Options::default(), &counter(""));
    for body in [
        "const a={};a.a=a;return h('chart',{a})",
        "const a=[];a[0]=a;return a",
        "const A=()=>h(A);return h(A)",
    ] {
        let update = session.set_program(&root(body)).unwrap();
        assert_eq!((update.errors[0].kind, text(&session).as_str()), (ErrorKind::Limit, "0"), "{body}");
    }
}

fn state_is_saved_only_if_all_inside_it_is_strict_json() {
    let program = root(
        r#"for (const [key, value] of Object.entries({
            plain: [{a: -0, b: "\\ud83d 😀"}], half: [{a: "\ud83d"}], halfKey: {"\ude00": 1}, getter: [{get a() {return 1}}],
        })) DIL.useState(value, {key})"#,
    );
    let session = started(&pool(1), Options::default(), &program);
    assert_eq!(
        serde_json::json!(session.state().root),
        serde_json::json!({"plain": [{"a": 0, "b": "\\ud83d 😀"}]})
    );
}
