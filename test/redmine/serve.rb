# Serves Debian's Redmine on loopback, with one project and one member. Prints the port when it is ready.
require 'webrick'
require '/usr/share/redmine/config/environment'

Redmine::DefaultData::Loader.load('en') if Redmine::DefaultData::Loader.no_data?
Setting.notified_events = []
user = User.new(firstname: 'Desk', lastname: 'Tester', mail: 'tester@example.com')
user.login = ENV.fetch('TEST_USER')
user.password = ENV.fetch('TEST_PASSWORD')
user.save!
project = Project.create!(name: 'Office', identifier: 'office', is_public: false, trackers: Tracker.all)
Member.create!(project: project, principal: user, roles: [Role.givable.first])

quiet = { Logger: WEBrick::Log.new(File::NULL), AccessLog: [] }
Rack::Handler::WEBrick.run(Rails.application, Host: '127.0.0.1', Port: 0, **quiet) do |server|
  puts "port #{server.config[:Port]}"
  $stdout.flush
end
