class Throughline < Formula
  desc "Standing rules, context handoff and scheduled runs for coding agents"
  homepage "@REPOSITORY@"
  version "@VERSION@"
  license any_of: ["MIT", "Apache-2.0"]

@ARCHIVES@
  def install
    bin.install "throughline"
    man1.install Dir["man1/*"]
    bash_completion.install "completions/throughline.bash" => "throughline"
    zsh_completion.install "completions/_throughline"
    fish_completion.install "completions/throughline.fish"
  end

  test do
    system bin/"throughline", "rule", "add", "Never force-push."
    assert_match "Never force-push.", shell_output("#{bin}/throughline recall 'push the branch'")
  end
end
