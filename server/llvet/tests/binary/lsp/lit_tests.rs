use serde_json::json;

use crate::client::Client;

#[test]
fn a_dump_is_outlined_by_pass_and_may_lack_its_module() {
    let function = "define i8 @f(i8 %x) #0 {\n  %y = call i8 @g(i8 %x), !dbg !7\n  ret i8 %y\n}\n";
    let dump = format!(
        "; *** IR Dump After SROAPass on f ***\n{function}\
         ; *** IR Dump After GVNPass on f ***\n{}",
        function.replace("ret i8 %y", "ret i8 %gone")
    );
    let mut client = Client::with_file(&dump);
    let [hint, error] = &client.diagnostics()[..] else { panic!("expected a hint and an error") };
    assert_eq!(hint["code"], "unchecked-text");
    assert_eq!(client.text_in(&error["range"]), "%gone");
    let outline = client.ask("textDocument/documentSymbol", json!({}));
    let names = [0, 2].map(|index| outline[index]["name"].clone());
    assert_eq!(names, ["After SROAPass on f", "After GVNPass on f"]);
}

#[test]
fn a_template_is_checked_and_renamed_in_place() {
    let mut client = Client::with_file(
        "; RUN: sed 's/iXLen/i64/g' %s | llc\n\
         define iXLen @f(iXLen %x) {\n  %y = add iXLen %x, %nope\n  ret iXLen %y\n}\n",
    );
    let [error] = &client.diagnostics()[..] else { panic!("expected one error") };
    assert_eq!(client.text_in(&error["range"]), "%nope");
    let hover = client.ask_at("textDocument/hover", "%y", json!({})).to_string();
    assert!(hover.contains("Type: i64"), "{hover}");
    let edit = client.ask_at("textDocument/rename", "%x", json!({ "newName": "nope" }));
    client.apply(&edit);
    assert!(client.text.contains("add iXLen %nope, %nope"), "{}", client.text);
    assert!(client.diagnostics().is_empty());
}

#[test]
fn filecheck_lines_fold_and_their_typos_are_reported() {
    let mut client = Client::with_file(
        "; RUN: opt -S %s | FileCheck %s\n\n; CHECK: a\n; CHECK-NEXT: b\n\n\
         ; CHECK-LABLE: c\n; RV64-NEXT: d\n",
    );
    let diagnostics = client.diagnostics();
    let rules: Vec<_> = diagnostics.iter().map(|it| it["code"].as_str().unwrap()).collect();
    assert_eq!(rules, ["filecheck-misspelt", "filecheck-unused-prefix"]);
    let folds = client.ask("textDocument/foldingRange", json!({}));
    assert_eq!([&folds[0]["startLine"], &folds[0]["endLine"]], [2, 3]);
    let actions = client.code_actions("CHECK-LABLE", Some("quickfix"));
    client.apply(&actions[0]["edit"]);
    assert!(client.text.contains("; CHECK-LABEL: c"), "{}", client.text);
}
