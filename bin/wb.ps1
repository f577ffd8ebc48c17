# `wb` in the Claude Code plugin: it finds a Python for plugin/launch.py. The file wb does the same in a POSIX shell.
$isHook = $args[0] -eq '--plugin-hook'
$data = $env:CLAUDE_PLUGIN_DATA
if (-not $isHook) {  # Only hooks are told the plugin's data folder.
    $config = if ($env:CLAUDE_CONFIG_DIR) { $env:CLAUDE_CONFIG_DIR } else { "$HOME/.claude" }
    $data = "$config/plugins/data/wb-skill-workbench"
    $inline = "$config/plugins/data/wb-inline"  # With --plugin-dir.
    if (-not (Test-Path -LiteralPath $data) -and (Test-Path -LiteralPath $inline)) { $data = $inline }
}
$python = $null
foreach ($path in "$data/venv/Scripts/python.exe", "$data/venv/bin/python") {
    if ((Test-Path -LiteralPath $path) -and (Test-Path -LiteralPath "$data/ready")) { $python = $path }
}
foreach ($name in 'py', 'python3', 'python') {
    if (-not $python -and (Get-Command $name -CommandType Application -ErrorAction Ignore)) {
        & $name -I -c 'import sys; sys.exit(sys.version_info < (3, 8))' 2>$null
        if ($LASTEXITCODE -eq 0) { $python = $name }
    }
}
if (-not $python -and (Get-Command uv -CommandType Application -ErrorAction Ignore)) {
    $python = uv python find --system --no-project 2>$null
}
if ($python) {
    & $python -I -X utf8 "$PSScriptRoot/../plugin/launch.py" $data @args
    exit $LASTEXITCODE
}
$missing = 'wb: needs Python 3.11 or later; install it and start a new conversation'
if (-not $isHook) {
    [Console]::Error.WriteLine($missing)
    exit 1
} elseif ($args[1] -eq 'start') {
    "{`"systemMessage`": `"$missing`"}"
}
