# Puts the page of `explain --html` together, and makes a header of what surrounds the report.
page_script = ''
foreach name : ['common', 'vertices', 'layout', 'details', 'graph', 'arenas', 'summary']
  page_script += fs.read(name + '.js') + '\n'
endforeach
page_html = fs.read('page.html').replace('{{style}}', fs.read('page.css'))
page_parts = page_html.replace('{{script}}', page_script).split('{{report}}')

configure_file(
  input: 'page_template.hpp.in',
  output: 'page_template.hpp',
  configuration: {'BEFORE_REPORT': page_parts[0], 'AFTER_REPORT': page_parts[1]},
)
