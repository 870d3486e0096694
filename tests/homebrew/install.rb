# Installs and tests a formula under a prefix, on a machine without Homebrew: ruby install.rb FORMULA PREFIX
# It knows only the part of Homebrew's language that our formula uses. The release workflow runs the real one.
require "digest"
require "fileutils"
require "open-uri"
require "pathname"
require "tmpdir"

FORMULA, PREFIX = ARGV.map { |path| Pathname(path).expand_path }

class Pathname
  def install(files)
    mkpath
    files = Array(files).to_h { |file| [file, File.basename(file)] } unless files.is_a?(Hash)
    raise "nothing to install in #{self}" if files.empty?

    files.each { |file, name| FileUtils.mv(file, self / name) }
  end
end

class Formula
  FIELDS = {}
  PLATFORMS = { macos: /darwin/, linux: /linux/, arm: /arm64|aarch64/, intel: /x86_64/ }
  FOLDERS = %i[bin man1 bash_completion zsh_completion fish_completion]

  %i[desc homepage version license url sha256].each do |field|
    define_singleton_method(field) { |value| FIELDS[field] = value }
  end
  PLATFORMS.each do |name, pattern|
    define_singleton_method("on_#{name}") { |&block| block.call if RUBY_PLATFORM.match?(pattern) }
  end
  FOLDERS.each { |folder| define_method(folder) { PREFIX / folder.to_s } }

  def self.test(&block) = define_method(:test, &block)
  def system(*words) = super(*words.map(&:to_s), exception: true)
  def shell_output(command) = `#{command}`.tap { raise "#{command} failed" unless $?.success? }
  def assert_match(part, text) = text.include?(part) || raise("#{part} is not in #{text}")
end

load FORMULA.to_s
archive = URI.parse(Formula::FIELDS.fetch(:url)).read
raise "the checksum is wrong" unless Digest::SHA256.hexdigest(archive) == Formula::FIELDS.fetch(:sha256)

formula = Throughline.new
Dir.mktmpdir do |folder|
  Dir.chdir(folder) do
    File.binwrite("archive", archive)
    formula.system "tar", "--strip-components=1", "-xzf", "archive"
    formula.install
    formula.test
  end
end
