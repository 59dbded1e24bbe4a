//! The names of programs, as a command gives them.

rules! {
    Printer "cat", "Unix", ["cat"], not ["concat"];
    Printer "head", "Unix", ["head"], not ["headless"];
    Printer "tail", "Unix", ["tail"], not ["tailwind"];
    Printer "sed", "Unix", ["sed"], not ["sedan"];
    Printer "nl", "Unix", ["nl"], not ["nlp"];
    Printer "jq", "jq", ["jq"], not ["jquery"];
    Printer "type", "cmd", ["type"], not ["typecheck"];
    Printer "Get-Content", "PowerShell", ["Get-Content"], not ["Get-Item"];

    Searcher "{}grep", "grep", ["grep", "egrep", "zgrep"], not ["grepper"];
    Searcher "rg", "ripgrep", ["rg"], not ["rgb"];
    Searcher "ag", "The Silver Searcher", ["ag"], not ["age"];
    Searcher "ack", "ack", ["ack"], not ["pack"];
    Searcher "Select-String", "PowerShell", ["Select-String"], not ["Select-Object"];
}
