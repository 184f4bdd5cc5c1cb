/* Shell completion. Each shell's script hands the words to `bulkhead __complete`, so it never goes out of date. */
import { Argument, Command } from "commander";
import { examples } from "./inspecting.ts";

/** Where nothing is offered, each falls back to file names. */
const SCRIPTS = {
  bash: `_bulkhead() {
  local words line
  # COMP_WORDS would split --flag=value into three.
  read -ra words <<<"\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == " " ]] && words+=("")
  COMPREPLY=()
  while IFS= read -r line; do
    [[ $line == :* ]] || COMPREPLY+=("\${line#*=}")
    [[ $line == */ ]] && compopt -o nospace 2>/dev/null
  done < <(bulkhead __complete "\${words[@]:1}" 2>/dev/null)
  return 0
}
complete -o default -F _bulkhead bulkhead
`,
  zsh: `#compdef bulkhead
_bulkhead() {
  local -a offers
  offers=(\${\${(f)"$(bulkhead __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)"}:#:*})
  (( $#offers )) || { _files; return }
  compadd -S '' -- \${(M)offers:#*/}
  compadd -- \${offers:#*/}
}
if [[ $funcstack[1] == _bulkhead ]]; then _bulkhead; else compdef _bulkhead bulkhead; fi
`,
  fish: `function __bulkhead_complete
  set -l current (commandline --current-token)
  set -l offers (bulkhead __complete (commandline --cut-at-cursor --tokenize --current-process)[2..] "$current" 2>/dev/null | string match --invert ':*')
  if set -q offers[1]
    printf '%s\\n' $offers
  else
    __fish_complete_path "$current"
  end
end
complete --command bulkhead --no-files --arguments '(__bulkhead_complete)'
`,
};

export function completionCommand(): Command {
  return new Command("completion")
    .summary("Prints a script that completes these commands in a shell.")
    .description("Prints a script that completes commands, flags, kinds and the names of objects in a shell.")
    .addArgument(new Argument("<shell>", "The shell.").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]))
    .addHelpText(
      "after",
      examples("source <(bulkhead completion bash)", "bulkhead completion fish | source"),
    );
}
